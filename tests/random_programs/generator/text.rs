//! One program text, read on floats or on the oracle's numbers.

/// Rust with marks for what cannot be overloaded. `«1.5»` is a constant or a cast of an integer, `⌊x⌋` and `⌈x⌉` are
/// casts to `f32` and to `f64`, and `‹place¦+=¦value›` is a compound assignment, which evaluates its right side first
/// only for primitives. The oracle, whose record belongs to one thread, reads `⟦par_⟧` and `⟦rayon::⟧` as nothing.
/// `⟦⟧` stands before a sum whose order is free.
pub struct Text(pub(super) String);

impl Text {
    fn changed(&self, changes: &[(&str, &str)]) -> String {
        changes.iter().fold(self.0.clone(), |text, (from, to)| text.replace(from, to))
    }

    pub fn on_floats(&self, attribute: &str) -> String {
        let casts = [("⌊", "(("), ("⌋", ") as f32)"), ("⌈", "(("), ("⌉", ") as f64)"), ("INFINITY", "f64::INFINITY")];
        let text = self.changed(&casts).replace(['«', '»', '‹', '›', '⟦', '⟧'], "").replace('¦', " ");
        text.replace("#[differentiate]", attribute)
    }

    pub fn on_duals(&self) -> String {
        self.changed(&[
            ("_f64»", "»"),
            (" as f64»", " as Float»"),
            ("⟦⟧", ""),
            ("⟦par_⟧", ""),
            ("⟦rayon::⟧", ""),
            ("f64", "Dual"),
            ("f32", "Single"),
            ("INFINITY", "f64::INFINITY"),
            ("«", "Dual::constant("),
            ("⌊", "Single::narrowed("),
            ("⌈", "Dual::from("),
            ("‹", "update!("),
            ("¦", ", "),
            ("#[differentiate]", ""),
            ("#[differentiate(checkpoint)]", ""),
            ("Differentiable", ""),
            ("rlx_ad::constant", "Dual::detached"),
        ])
        .replace(['»', '›', '⌋', '⌉'], ")")
    }

    /// Whether rayon decides the order of a sum.
    pub fn has_parallel_sum(&self) -> bool {
        self.0.contains("⟦⟧")
    }

    /// Whether `simd` would be free to change more than the oracle allows for.
    pub fn needs_exact_mode(&self) -> bool {
        self.0.contains('⌊') || self.0.contains("INFINITY")
    }
}
