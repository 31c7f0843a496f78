//! Each top-level module may use only those before it, as `docs/architecture.md` draws them.

use std::fs;
use std::path::Path;

const MACROS: &str = "walk tokens names errors ir syntax lower passes emit derive expand mutation_tests";
const RUNTIME: &str =
    "flag key simd scalar sparse memory shadow tangent steps call rounds driver library lanes checkpoint parallel custom
    ranks broadcast dense ecosystem kernel private";

const KERNEL: &str = "features refusal ir ports packing rules source inline operators cpu gpu";

fn text_below(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_below(&entry.unwrap().path())).collect(),
        // Unit tests may use any layer.
        Err(_) if path.ends_with("tests.rs") => String::new(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// A path from one of the `layers` to another starts with one of the `roots`.
fn assert_one_way(source: &str, layers: &str, roots: &[&str]) {
    let layers: Vec<&str> = layers.split_whitespace().collect();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(source)).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name == "lib" || name == "mod" {
            continue;
        }
        let level = layers.iter().position(|layer| *layer == name).unwrap_or_else(|| panic!("`{name}` has no layer"));
        let text = text_below(&path);
        for above in &layers[level + 1..] {
            let is_used = roots.iter().any(|root| text.contains(&format!("{root}::{above}::")));
            assert!(!is_used, "`{name}` uses `{above}`, which is above it");
        }
    }
}

#[test]
fn the_compiler_is_layered() {
    assert_one_way("rlx-macros/src", MACROS, &["crate"]);
}

#[test]
fn no_pass_makes_or_reads_tokens() {
    let text = text_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("rlx-macros/src/passes"));
    for word in ["quote", "TokenStream", "syn::parse", "crate::tokens"] {
        assert!(!text.contains(word), "a pass uses `{word}`");
    }
}

#[test]
fn the_runtime_is_layered() {
    assert_one_way("rlx-runtime/src", RUNTIME, &["crate"]);
}

#[test]
fn the_kernel_layer_is_layered() {
    assert_one_way("rlx-runtime/src/kernel", KERNEL, &["crate::kernel", "super"]);
}
