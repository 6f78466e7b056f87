//! Rows of text in aligned columns.

use super::ui::{BOLD, Ui};
use crate::text::{printable, wrapped};

/// Prints `rows` under `headings`. A heading that ends with a space has its column right-aligned.
pub fn print<const N: usize>(ui: &Ui, headings: [&str; N], rows: &[[String; N]]) {
    let rows: Vec<_> = rows.iter().map(|row| row.each_ref().map(|cell| printable(cell))).collect();
    let width = |column: usize| {
        let cells = rows.iter().map(|row| &*row[column]).chain([headings[column].trim_end()]);
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    // On a terminal, prose in the last column stays in it.
    let indent: usize = widths[..N - 1].iter().map(|width| width + 2).sum();
    let room = ui.width().map(|all| all.saturating_sub(indent)).filter(|room| *room >= 20);
    let line = |cells: [&str; N]| {
        let pad = |column: usize| match (cells[column], widths[column]) {
            (cell, _) if let Some(room) = room.filter(|_| column == N - 1) => {
                wrapped(cell, room).replace('\n', &format!("\n{:indent$}", ""))
            }
            (cell, width) if headings[column].ends_with(' ') => format!("{cell:>width$}"),
            (cell, width) => format!("{cell:width$}"),
        };
        (0..N).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let bold = ui.style(BOLD);
    let body = rows.iter().map(|row| line(row.each_ref().map(|cell| &**cell)) + "\n");
    let head = line(headings.map(str::trim_end));
    ui.print(format!("{bold}{head}{bold:#}\n{}", body.collect::<String>()));
}
