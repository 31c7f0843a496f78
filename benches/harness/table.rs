//! Prints a Markdown table, a row at a time.

/// The first column holds names, and the others numbers.
pub fn print_header(titles: &[&str]) {
    println!("| {} |\n| --- |{}", titles.join(" | "), " ---: |".repeat(titles.len() - 1));
}

/// Times come before sizes. `None` leaves its cell empty.
pub fn print_row(
    name: &str,
    times: impl IntoIterator<Item = Option<f64>>,
    sizes: impl IntoIterator<Item = Option<usize>>,
) {
    let times = times.into_iter().map(|time| time.map(|time| format!("{time:.2}")));
    let sizes = sizes.into_iter().map(|size| size.map(|size| size.to_string()));
    let cells: Vec<String> = times.chain(sizes).map(Option::unwrap_or_default).collect();
    println!("| {name} | {} |", cells.join(" | "));
}
