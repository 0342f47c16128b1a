//! What the columns of a price table hold, as told by its heading row.

use super::money::currency_in;
use super::{Capacity, Currency};
use crate::table::{Row, find_date};

const DRIVE: [&str; 10] =
    ["drive", "model", "product", "name", "ssd", "label", "item", "device", "modell", "laufwerk"];
const MAKER: [&str; 5] = ["brand", "maker", "manufacturer", "vendor", "hersteller"];
const CAPACITY: [&str; 7] = ["capacity", "size", "gb", "tb", "kapazität", "größe", "capacité"];
const PRICE: [&str; 7] = ["price", "prices", "cost", "amount", "preis", "prix", "precio"];
const DATE: [&str; 5] = ["date", "day", "when", "datum", "fecha"];
const CURRENCY: [&str; 3] = ["currency", "währung", "devise"];

/// A list has one price in a row; a grid has one for each capacity or each date.
#[derive(Debug, Clone, Default)]
pub(super) struct Layout {
    /// `None` in a grid that does not name it: it is then the first column with anything in it.
    pub drive: Option<usize>,
    pub maker: Option<usize>,
    pub capacity: Option<usize>,
    /// The bytes in a bare number of that column.
    pub capacity_unit: Option<f64>,
    pub date: Option<usize>,
    pub currency: Option<usize>,
    pub prices: Vec<PriceColumn>,
    /// That of the heading row.
    pub width: Option<usize>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct PriceColumn {
    pub index: usize,
    pub heading: String,
    pub capacity: Option<Capacity>,
    pub currency: Option<Currency>,
}

impl Layout {
    /// `None` if the row is not a heading.
    pub fn of(row: &Row) -> Option<Self> {
        let mut layout = Self { width: row.width, ..Self::default() };
        let mut drive_rank = usize::MAX;
        let (mut named, mut sized, mut dated) = (Vec::new(), Vec::new(), Vec::new());
        for (index, heading) in row.cells.iter().enumerate() {
            let lower = heading.to_lowercase();
            let words: Vec<&str> =
                lower.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
            let has = |known: &[&str]| words.len() <= 5 && words.iter().any(|word| known.contains(word));
            let currency = currency_in(heading);
            let column = PriceColumn { index, heading: heading.clone(), capacity: None, currency };
            let (beside, capacity) = Capacity::split_from(heading);
            let is_rate = ["/gb", "/tb"].iter().any(|unit| lower.replace(' ', "").contains(unit));
            let is_derived = is_rate || has(&["per", "change", "pro"]);
            let only_currency = |text: &str| {
                column.currency.is_some() && !text.contains(|c: char| c == ' ' || c.is_ascii_digit())
            };
            if capacity.is_some() && (beside.is_empty() || has(&PRICE) || only_currency(&beside)) {
                sized.push(PriceColumn { capacity, ..column });
            } else if is_derived {
                continue;
            } else if has(&DATE) {
                layout.date.get_or_insert(index);
            } else if has(&CURRENCY) {
                layout.currency.get_or_insert(index);
            } else if has(&PRICE) || only_currency(heading) {
                named.push(column);
            } else if has(&CAPACITY) && layout.capacity.is_none() {
                layout.capacity = Some(index);
                layout.capacity_unit =
                    words.iter().find_map(|word| Capacity::unit(word).filter(|_| word.len() > 1));
            } else if has(&MAKER) {
                layout.maker.get_or_insert(index);
            } else if let Some(rank) = DRIVE.iter().position(|word| has(&[word])) {
                let rank = rank + if has(&["type", "id", "number", "no", "url"]) { DRIVE.len() } else { 0 };
                if rank < drive_rank {
                    (drive_rank, layout.drive) = (rank, Some(index));
                }
            } else if find_date(heading).is_some_and(|(_, place)| place.len() == heading.len()) {
                dated.push(column);
            } else if heading.contains(|c: char| c.is_ascii_digit())
                && super::money::split_money(heading).is_some()
            {
                // An amount: this is a row of prices.
                return None;
            }
        }
        let is_list = layout.drive.is_some() || layout.capacity.is_some();
        let is_grid = sized.len() > 1
            || (sized.len() == 1
                && named.is_empty()
                && dated.is_empty()
                && sized[0].index > 0
                && (layout.drive.is_some() || row.cell(0).is_empty()));
        layout.prices = match () {
            () if is_grid => sized,
            () if !is_list || !sized.is_empty() => return None,
            () if named.is_empty() => dated,
            () => distinct(named),
        };
        (!layout.prices.is_empty()).then_some(layout)
    }
}

/// Columns that differ in date or currency are all read. Of `Price` and `List price`, the plainest is.
fn distinct(mut columns: Vec<PriceColumn>) -> Vec<PriceColumn> {
    columns.sort_by_key(|column| column.heading.len());
    let mut seen = Vec::new();
    columns.retain(|column| {
        let key = (column.currency.clone(), find_date(&column.heading).map(|(date, _)| date));
        let is_new = !seen.contains(&key);
        seen.push(key);
        is_new
    });
    columns
}
