//! The `explain` option.

use rlx_ad::{Differentiable, differentiate};

const LOOP_LINE: u32 = line!() + 4;
#[differentiate(explain)]
fn growth(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for v in x {
        total = (total + v).sin();
    }
    total
}

#[test]
fn says_what_a_loop_saves_and_why() {
    let report = explain_growth();
    let mut lines = report.lines().skip_while(|line| !line.contains("Each iteration of the loop at"));
    let heading = lines.next().unwrap_or_else(|| panic!("no loop in:\n{report}"));
    assert!(heading.ends_with(&format!("(line {LOOP_LINE}) saves:")), "{heading}");

    let slope = format!("- the slope of `sin` (line {}), which is costly to compute again", LOOP_LINE + 1);
    assert!(lines.take_while(|line| line.starts_with("//")).any(|line| line.contains(&slope)), "{report}");
}

#[test]
fn holds_formatted_code() {
    let report = explain_growth();
    assert!(report.lines().any(|line| line.starts_with("fn grad_growth")), "{report}");
    assert!(report.lines().any(|line| line.starts_with("    ") && line.trim_start().starts_with("let ")), "{report}");
}

#[test]
fn covers_the_methods_of_a_block() {
    #[derive(Differentiable)]
    struct Square(f64);

    #[differentiate(explain)]
    impl Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    let report = Square::explain_area();
    assert!(report.starts_with("// Each call of `area` saves"), "{report}");
}
