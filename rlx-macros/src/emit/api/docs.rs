//! The documentation of the generated functions.

use syn::ext::IdentExt;

use super::Public;
use crate::emit::Unit;
use crate::syntax::{Kind, Parameter};
use crate::tokens::mentions;

impl Unit<'_> {
    /// The function's name, as a link.
    fn doc_link(&self) -> String {
        let name = self.signature.name.unraw();
        format!("[`{name}`]({}{name}())", if self.context.is_some() { "Self::" } else { "" })
    }

    pub(super) fn documentation(&self, public: &Public) -> String {
        let listed = |filter: fn(&Parameter) -> bool| {
            self.params(filter).map(|param| format!("`{}`", param.name)).collect::<Vec<_>>().join(", ")
        };
        let takes = |prefix: &str| mentions(&public.extra, |name| name.to_string().starts_with(prefix));
        let summary = public.summary.replacen("`{f}`", &self.doc_link(), 1);
        let mut paragraphs = vec![
            summary.replace("{f}", &self.signature.name.to_string()).replace("{inputs}", &listed(Parameter::is_input)),
        ];

        let constants = listed(|param| matches!(param.kind, Kind::Constant | Kind::Carrier));
        if !constants.is_empty() {
            paragraphs.push(format!("Held constant: {constants}."));
        }
        let outputs = listed(|param| param.kind == Kind::Output);
        if public.omits_outputs {
            paragraphs.push(format!("The function runs on zeros for {outputs}, and their values are dropped."));
        }
        let changed = listed(Parameter::has_seed);
        if public.prefix.starts_with("jvp") && !changed.is_empty() {
            paragraphs.push(format!("The tangents of {changed} are overwritten with those of their final values."));
        }
        if takes("seed_of_") {
            paragraphs.push("A seed is the weight of a result: the gradient of some loss with respect to it.".into());
        }
        if ["tangent_of_", "seed_of_", "gradient_of_", "entries_of_"].into_iter().any(takes) {
            paragraphs.push("# Panics\n\nIf a tangent, seed or buffer does not have the shape of its value.".into());
        }
        paragraphs.join("\n\n")
    }
}
