//! Amounts and currencies in a cell, a heading or a title.

use super::Currency;

/// Signs and the codes that mean the same. A bare `$` is taken for US dollars.
const SIGNS: [(&str, &[&str]); 7] = [
    ("$", &["USD", "US$"]),
    ("€", &["EUR", "EURO", "EUROS"]),
    ("£", &["GBP"]),
    ("₹", &["INR"]),
    ("₩", &["KRW"]),
    ("₽", &["RUB"]),
    ("¥", &["￥"]),
];
const CODES: &str = "AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK HKD HUF IDR ILS JPY MXN MYR NOK NZD PHP PLN RMB RON \
                     SAR SEK SGD THB TRY TWD UAH VND ZAR";
const LOCAL_WORDS: [&str; 12] = ["kr", "zł", "kč", "ft", "fr", "lei", "rs", "rm", "rp", "円", "元", "руб"];

/// Splits `$1,099`, `129,- €` or `CHF 99` into its digits and its currency.
pub(super) fn split_money(cell: &str) -> Option<(&str, Option<Currency>)> {
    // A star points to a footnote.
    let cell = cell.trim_end_matches(['*', '†']);
    let start = cell.find(|c: char| c.is_ascii_digit())?;
    let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    let after = cell[end..].trim_start_matches([',', '.', '-', '–']);
    let currency = match (cell[..start].trim(), after.trim()) {
        ("", "") => None,
        (sign, "") | ("", sign) => Some(currency(sign)?),
        (sign, code) => Some(currency(sign)?.within(Some(&currency(code)?))),
    };
    Some((&cell[start..end], currency))
}

pub(super) fn currency(word: &str) -> Option<Currency> {
    let upper = word.to_uppercase();
    if let Some((sign, _)) =
        SIGNS.iter().find(|(sign, codes)| *sign == word || codes.contains(&upper.as_str()))
    {
        return Some(Currency((*sign).to_owned()));
    }
    let is_sign = |c: char| c == '$' || ('\u{20a0}'..='\u{20c0}').contains(&c) || c == '฿';
    let is_marked_sign = upper
        .strip_suffix(is_sign)
        .is_some_and(|country| country.len() <= 3 && country.chars().all(|c| c.is_ascii_uppercase()));
    if is_marked_sign || CODES.split(' ').any(|code| code == upper) {
        return Some(Currency(upper));
    }
    let local = word.trim_end_matches('.').to_lowercase();
    LOCAL_WORDS.contains(&local.as_str()).then_some(Currency(local))
}

/// The currency that a title or a heading names: `Price (EUR)`.
pub(super) fn currency_in(text: &str) -> Option<Currency> {
    let words = text.split(|c: char| c.is_whitespace() || "()[],:_/".contains(c));
    // In a sentence, `try` and `ft` are only words.
    let named = words.filter(|word| {
        !word.contains(|c: char| c.is_ascii_lowercase())
            || ["usd", "eur", "euro", "euros", "gbp", "chf", "cad", "aud"]
                .contains(&word.to_lowercase().as_str())
    });
    named.filter_map(currency).reduce(|first, next| first.within(Some(&next)))
}

impl Currency {
    /// A sign that many countries share means the one that its table names: `$` under `Price (CAD)`.
    pub(super) fn within(self, stated: Option<&Self>) -> Self {
        let meanings = match self.0.as_str() {
            "$" => "ARS AUD BRL CAD CLP COP HKD MXN NZD SGD TWD",
            "¥" => "CNY JPY RMB",
            "kr" => "DKK NOK SEK",
            _ => "",
        };
        stated.filter(|stated| meanings.split(' ').any(|code| code == stated.0)).cloned().unwrap_or(self)
    }
}
