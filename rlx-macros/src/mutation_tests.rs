//! Feeds both macros damaged token streams. They may refuse, but must not panic or lose the user's item.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, Item};

/// How many damaged items each macro gets.
const SEEDS: u64 = 2000;

fn annotated_items() -> Vec<(TokenStream, TokenStream)> {
    let loops = quote! {
        pub fn loops(x: &[f64], n: usize, out: &mut [f64]) -> f64 {
            let (mut s, mut k) = (0.0, 0);
            'rows: for i in (0..n).rev() {
                while k < 3 {
                    k += 1;
                    if s > x[i] { continue 'rows; } else if k == 2 { break; }
                    s += x[i].powi(2) / f64::max(s, 1.0);
                }
                (out[0], s) = (s, -out[i]);
            }
            loop { break s * k as f64; }
        }
    };
    let patterns = quote! {
        fn patterns<T: Float, const N: usize>(shape: &Shape<T>, [a, ..]: [T; N]) -> Option<T> where T: Copy {
            let Some(ref b) = shape.size()? else { return None };
            match (shape, *b) {
                (Shape::Disc(r) | Shape::Plate { wide: r, .. }, c) if c > a && check(r) => Some(*r * c),
                (_, c @ _) => if let [d, rest @ ..] = &shape.parts[1..] { Some(*d + rest[0]) } else { None },
            }
        }
    };
    let iterators = quote! {
        fn iterators(x: Vec<f64>, mut k: f64) -> f64 {
            let scale = move |v: f64| -> f64 { v * k };
            let mut v: Vec<_> = x.iter().zip(x.windows(2)).map(|(a, w)| scale(*a) * w[1]).collect();
            v.sort_by(|a, b| a.total_cmp(b));
            v.extend(std::iter::repeat(k).take(2));
            v.drain(1..).filter(|a| *a > 0.0).for_each(|a| k *= a);
            assert!(k > 0.0, "{k} and {}", vec![k; 2][0]);
            v.pop().map_or(k, f64::sin) + (0..3).fold(k, |s, i| s * x[i])
        }
    };
    let methods = quote! {
        impl<'a, T: Real> Body<'a, T> {
            const LIMIT: usize = 3;
            #[differentiate(wrt(self), name = by_self)]
            pub fn step(&mut self, dt: T) { self.at[0] += self.speed * dt; std::mem::swap(&mut self.a, &mut self.b); }
            #[differentiate(skip)]
            fn name(&self) -> &'a str { self.name }
            fn new(speed: T) -> Self { Self { speed, ..Self::default() } }
        }
    };
    let operator = quote! {
        impl Mul<&V> for f64 {
            type Output = V;
            fn mul(self, V(a, b): &V) -> Self::Output { let c; c = self * a; V(c, rlx_ad::constant(self) * b) }
        }
    };
    vec![
        (quote!(wrt(x), outputs(out), name = other, simd), loops),
        (quote!(wrt(shape), nan_safe), patterns),
        (quote!(), iterators),
        (quote!(simd), methods),
        (quote!(), operator),
    ]
}

fn derived_items() -> Vec<TokenStream> {
    vec![
        quote! {
            pub struct Body<'a, T: Real = f64, const N: usize = 3> where T: Copy {
                pub at: [T; N],
                pub(crate) parts: Vec<(Self, Option<T::Part>)>,
                #[differentiable(skip)]
                name: &'a str,
            }
        },
        quote! { struct Pair<T>(pub T, #[differentiable(skip)] Box<dyn Fn(T) -> T>, &'static [f32]); },
        quote! { enum Shape<T> { Disc(T), Plate { wide: f64, r#type: <T as Unit>::Size }, Point = 3 } },
    ]
}

/// SplitMix64, so that a seed always names the same damage.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }
}

/// Every token tree in `tokens`, each group before its contents.
fn trees(tokens: TokenStream) -> Vec<TokenTree> {
    let with_contents = |tree: TokenTree| {
        let contents = if let TokenTree::Group(group) = &tree { trees(group.stream()) } else { Vec::new() };
        std::iter::once(tree).chain(contents)
    };
    tokens.into_iter().flat_map(with_contents).collect()
}

/// Lets `change` edit the siblings of the tree that comes `target`th in [`trees`], given its position among them.
fn edit(tokens: TokenStream, mut target: usize, change: impl FnOnce(&mut Vec<TokenTree>, usize)) -> TokenStream {
    let mut siblings: Vec<TokenTree> = tokens.into_iter().collect();
    for position in 0..siblings.len() {
        let size = trees(siblings[position].clone().into()).len();
        if let (TokenTree::Group(group), true) = (&siblings[position], (1..size).contains(&target)) {
            siblings[position] = Group::new(group.delimiter(), edit(group.stream(), target - 1, change)).into();
            break;
        } else if target == 0 {
            change(&mut siblings, position);
            break;
        }
        target -= size;
    }
    siblings.into_iter().collect()
}

/// Deletes, swaps, duplicates or replaces a token. Replacements come from `spares`.
fn mutate(tokens: TokenStream, spares: &[TokenTree], random: &mut Random) -> TokenStream {
    let target = random.below(trees(tokens.clone()).len().max(1));
    edit(tokens, target, |siblings, position| match random.below(8) {
        0 => drop(siblings.remove(position)),
        1 => drop(siblings.drain(position..siblings.len().min(position + 2 + random.below(4)))),
        2 => {
            let other = random.below(siblings.len());
            siblings.swap(position, other);
        }
        3 => siblings.insert(position, siblings[position].clone()),
        4 => siblings[position] = spares[random.below(spares.len())].clone(),
        // A token of the same sort usually still parses, and so gets past the parser.
        _ => {
            let sort = std::mem::discriminant(&siblings[position]);
            let alike: Vec<_> = spares.iter().filter(|spare| std::mem::discriminant(*spare) == sort).collect();
            siblings[position] = alike[random.below(alike.len())].clone();
        }
    })
}

/// What is wrong with an expansion, if anything. Otherwise its items.
fn expansion(expand: impl FnOnce() -> TokenStream) -> Result<TokenStream, String> {
    let output = catch_unwind(AssertUnwindSafe(expand)).map_err(|_| "the macro panicked")?;
    match output.to_string().split_once("internal error") {
        Some((_, message)) => Err(format!("internal error{message:.200}")),
        None => Ok(output),
    }
}

/// `item` without the attributes of its methods, which the macro consumes.
fn without_method_attributes(mut item: Item) -> Item {
    if let Item::Impl(block) = &mut item {
        for member in &mut block.items {
            if let ImplItem::Fn(method) = member {
                method.attrs.retain(|attribute: &Attribute| !attribute.path().is_ident("differentiate"));
            }
        }
    }
    item
}

/// Runs `check` on every seed. It tells whether the macro accepted its input, or describes a fault.
fn for_each_seed(check: impl Fn(&mut Random) -> Result<bool, String>) {
    let (mut accepted, mut faults) = (0, Vec::new());
    for seed in 0..SEEDS {
        match check(&mut Random(seed)) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(fault) => faults.push(format!("seed {seed}: {fault}")),
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(accepted > SEEDS / 10, "only {accepted} inputs were accepted, so little lies beyond the parser's reach");
}

fn is_refusal(output: &TokenStream) -> bool {
    trees(output.clone()).iter().any(|tree| matches!(tree, TokenTree::Ident(word) if word == "compile_error"))
}

#[test]
fn the_attribute_survives_damaged_input() {
    let items = annotated_items();
    let spares: Vec<_> = items.iter().flat_map(|(options, item)| trees(quote!(#options #item))).collect();
    for_each_seed(|random| {
        let (mut options, mut item) = items[random.below(items.len())].clone();
        for _ in 0..=random.below(4) / 3 {
            let victim = if random.below(8) == 0 { &mut options } else { &mut item };
            *victim = mutate(victim.clone(), &spares, random);
        }
        let describe = |fault: String| format!("{fault}\n    #[differentiate({options})] {item}");
        let output = expansion(|| crate::expand::expand(options.clone(), item.clone())).map_err(describe)?;
        let parsed = syn::parse2::<Item>(item.clone());
        let original = match &parsed {
            Ok(block @ Item::Impl(_)) => without_method_attributes(block.clone()).into_token_stream(),
            _ => item.clone(),
        };
        if !output.to_string().starts_with(&original.to_string()) {
            return Err(describe("the item is not emitted as it was written".to_owned()));
        }
        Ok(parsed.is_ok() && !is_refusal(&output))
    });
}

#[test]
fn the_derive_survives_damaged_input() {
    let items = derived_items();
    let spares: Vec<_> = items.iter().cloned().flat_map(trees).collect();
    for_each_seed(|random| {
        let item = mutate(items[random.below(items.len())].clone(), &spares, random);
        let describe = |fault: String| format!("{fault}\n    {item}");
        let output = expansion(|| crate::derive::expand(item.clone(), false)).map_err(describe)?;
        syn::parse2::<syn::File>(output.clone())
            .map_err(|error| describe(format!("the output is not Rust: {error}")))?;
        Ok(!is_refusal(&output))
    });
}
