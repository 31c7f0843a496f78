//! One program text, read on `f64` or on the oracle's numbers.

/// Rust with two marks, for what cannot be overloaded: `«1.5»` is a constant or a cast to `f64`, and
/// `‹place¦+=¦value›` is a compound assignment, which evaluates its right side first only for primitives.
pub struct Text(pub(super) String);

impl Text {
    pub fn on_floats(&self, attribute: &str) -> String {
        self.0.replace(['«', '»', '‹', '›'], "").replace('¦', " ").replace("#[differentiate]", attribute)
    }

    pub fn on_duals(&self) -> String {
        let changes = [
            ("_f64»", "»"),
            (" as f64»", " as Float»"),
            ("f64", "Dual"),
            ("«", "Dual::constant("),
            ("»", ")"),
            ("‹", "update!("),
            ("¦", ", "),
            ("›", ")"),
            ("#[differentiate]\n", ""),
            ("#[differentiate(checkpoint)]", ""),
            (", Differentiable", ""),
            ("rlx_ad::constant", "Dual::detached"),
        ];
        changes.iter().fold(self.0.clone(), |text, (from, to)| text.replace(from, to))
    }
}
