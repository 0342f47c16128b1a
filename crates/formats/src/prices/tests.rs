use std::path::Path;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use ssdlab_analysis::analyse;
use ssdlab_model::error::Result;

use super::read::from_sheets;
use super::*;
use crate::fixtures::review;
use crate::table::sheets_of;

const LIST: &str =
    "Drive,Capacity,Price,Date\nAcme X1,500GB,€59.90,2024-11-18\nAcme Größe,8TB,€1099.50,2024-11-18\n";
const LISTED: [&str; 2] = ["Acme X1|500 GB|€59.90|2024-11-18", "Acme Größe|8 TB|€1,099.50|2024-11-18"];

fn parse(files: &[impl AsRef<[u8]>]) -> Result<Prices> {
    let file = |bytes: &[u8]| Ok(("prices.csv".to_owned(), sheets_of(bytes.to_vec())?));
    from_sheets(&files.iter().map(|bytes| file(bytes.as_ref())).collect::<Result<Vec<_>>>()?)
}

fn listed(file: impl AsRef<[u8]>) -> Vec<String> {
    let line = |p: &Price| format!("{}|{}|{}|{}", p.drive, p.capacity, p.currency.amount(p.amount), p.date);
    parse(&[file]).unwrap().prices.iter().map(line).collect()
}

fn dated(date: &str, amount: u32) -> String {
    format!("Prices ({date})\n\t500GB\t1TB\nAcme X1\t${amount}\tN/A\n")
}

#[test]
#[ignore = "needs the shared samples"]
fn the_samples_give_35_prices_each_and_28_changes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/samples/prices");
    let files = ["2012-12-18.tsv", "2012-12-01.tsv"].map(|name| folder.join(name));
    for file in files.chunks(1) {
        assert_eq!(read(file).map(|found| (found.prices.len(), found.notes.len())), Ok((35, 0)));
    }
    let tables = read(&files).unwrap().tables([]);
    assert_eq!((tables.len(), tables[0].rows.len(), tables[0].changes()), (1, 35, 28));
    assert_eq!(
        tables[0].dates.iter().map(PriceDate::to_string).collect::<Vec<_>>(),
        ["2012-12-01", "2012-12-18"]
    );
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let german = "Preise, netto;;;\r\n;;;\r\nDatum;Modell;Kapazität;Preis\r\n18.11.2024;Acme X1;500 GB;59,90 €\r\n\r\n\
                  18.11.2024;Acme Größe;8 TB;1.099,50 €\r\n";
    let ways: [Vec<u8>; 8] = [
        LIST.into(),
        LIST.replace(',', "\t").into(),
        german.into(),
        encoding_rs::WINDOWS_1252.encode(german).0.into(),
        format!("\u{feff}{LIST}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "As of 18 Nov 2024\nBrand,Model,Size (GB),Price (EUR),Price per GB\nAcme,X1,500,59.9,0.12\nAcme,Größe,8000,\"1,099.50\",0.14\nTotal,,,1159.4".into(),
        "name|price|currency|date\nAcme X1 500GB|59.90|eur|45614\nAcme Größe (8 TB)|1 099,50|EUR|11/18/2024".into(),
        "Prices in EUR (2024-11-18)\n,500GB,8TB\nAcme X1,59.90,-\nAcme Größe,,1099.50".into(),
    ];
    for way in ways {
        assert_eq!(listed(&way), LISTED, "{}", String::from_utf8_lossy(&way));
    }
}

#[test]
fn a_drive_without_a_price_is_not_a_heading() {
    assert_eq!(listed("Drive,Size,Price\nAcme SSD,1TB,N/A\n=2+3,2TB,$5"), ["=2+3|2 TB|$5|undated"]);
}

#[test]
fn a_workbook_gives_its_dates_and_the_currency_of_its_format() {
    let (euros, day) =
        (Format::new().set_num_format("#,##0.00 [$€-407]"), Format::new().set_num_format("dd/mm/yyyy"));
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(2, 1, ["Drive", "Capacity", "Price", "Date"]).unwrap();
    for (row, drive, capacity, price) in [(3, "Acme X1", "500GB", 59.9), (5, "Acme Größe", "8TB", 1099.5)] {
        sheet
            .write_row(row, 1, [drive, capacity])
            .unwrap()
            .write_number_with_format(row, 3, price, &euros)
            .unwrap();
        sheet
            .write_datetime_with_format(row, 4, ExcelDateTime::from_ymd(2024, 11, 18).unwrap(), &day)
            .unwrap();
    }
    sheet.write_string(1_000_000, 16_000, "far away").unwrap();
    assert_eq!(listed(workbook.save_to_buffer().unwrap()), LISTED);
}

#[test]
fn an_ambiguous_date_gets_a_message() {
    let alone = parse(&[dated("12/1/2012", 100)]).unwrap();
    assert!(alone.notes[0].contains("ambiguous: it may be 2012-01-12 or 2012-12-01"));
    assert_eq!(alone.prices[0].date.to_string(), "12/1/2012");
    let settled = parse(&[dated("12/1/2012", 100), dated("12/18/2012", 90)]).unwrap();
    assert!(settled.notes[0].contains("read as 2012-12-01"));
    let refusal = parse(&[dated("1/2/2024", 100), dated("2/1/2024", 90)]).unwrap_err();
    assert!(refusal.to_string().contains("which prices are newer"));
}

#[test]
fn a_bad_cell_is_named_with_its_line() {
    for (good, bad, message) in [
        ("€59.90", "about 60", "line 2: `about 60` is not a price"),
        ("€59.90", "-5", "line 2: `-5` is not a price"),
        ("€59.90", "€1.099", "line 2: `€1.099` is ambiguous"),
        ("8TB", "8", "line 3: `8` is not a capacity"),
        ("2024-11-18", "soon", "line 2: `soon` is not a date"),
        ("Price", "Colour", "no prices were found"),
    ] {
        let refusal = parse(&[LIST.replace(good, bad)]).unwrap_err();
        assert!(refusal.cause().contains(message), "{refusal}");
    }
}

#[test]
fn changes_stay_within_a_currency() {
    let canadian = dated("2024-03-01", 130).replace("Prices", "Prices in CAD");
    let tables = parse(&[dated("2024-02-01", 80), canadian, dated("2024-01-01", 100)])
        .unwrap()
        .tables(&[review("Acme X1", 500)]);
    let found =
        tables.iter().map(|table| (table.currency.to_string(), table.changes(), table.offers[0].amount));
    assert_eq!(found.collect::<Vec<_>>(), [("$".to_owned(), 1, 80.0), ("CAD".to_owned(), 0, 130.0)]);
    assert_eq!(tables[0].rows[0].change(1).map(f64::round), Some(-20.0));
}

#[test]
fn only_the_same_name_and_capacity_match() {
    let prices =
        parse(&["\t240/256GB\t500GB\nAcme SSD 840\t$120\t$200\nAcme 840 Pro\t$240\t\nOther\t$60\t"]).unwrap();
    let mut pair = review("acme 840", 500);
    pair.header.target.members.extend(pair.header.target.members.clone());
    let results = [
        review("ACME 840 PRO 256GB", 4),
        review("Acme 840 EVO", 500),
        review("Acme 840", 512),
        review("Acme 840", 240),
        pair,
    ];
    let table = prices.tables(&results).remove(0);
    let offers: Vec<_> =
        table.offers.iter().map(|offer| (offer.result, offer.amount, offer.per_gb)).collect();
    assert_eq!(offers, [(0, 240.0, 0.9375), (3, 120.0, 0.5), (4, 400.0, 0.4)]);
    assert_eq!(
        table.rows.iter().map(|row| table.per_gb(row)).collect::<Vec<_>>(),
        ["$0.500", "$0.400", "$0.938", "$0.234–$0.250"]
    );
}

fn specs_of(text: &str) -> Result<specs::Specs> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    specs::read(&[file.path().to_owned()])
}

const SPECS: &str = include_str!("../../../../tests/fixtures/compare/specs-v1.toml");

#[test]
fn specifications_are_found_by_model_and_capacity() {
    let specs = specs_of(SPECS).unwrap();
    let result = analyse(review("ACME-X1-NVME", 500));
    let (family, model) = specs.find(&result.review).unwrap();
    assert_eq!(family.hardware()[2], ("Cache", vec![Some("512 MB"), Some("1 GB")]));
    let rated = model.rated.iter().map(|rated| {
        (
            rated.value,
            result.test(&rated.test).and_then(|test| test.metric(&rated.metric)).and_then(|m| m.as_number()),
        )
    });
    assert_eq!(rated.collect::<Vec<_>>(), [(7000.0, None), (2500.0, None), (550.0, Some(500.0))]);
    assert!(specs.find(&review("Acme X1", 2000)).is_none());
}

#[test]
fn bad_specifications_name_the_fix() {
    for (good, bad, message) in [
        ("specs = 1", "specs = 2", "upgrade ssdlab"),
        ("controller", "controler", "did you mean `controller`?"),
        ("7000", "\"fast\"", "write a number"),
        ("name = ", "name = ' ' # ", "has no name"),
        ("\"1TB\"", "1", "size = \"512GB\""),
    ] {
        let refusal = specs_of(&SPECS.replace(good, bad)).unwrap_err();
        assert!(refusal.to_string().contains(message), "{refusal}");
    }
}

#[test]
fn the_cheapest_row_need_not_have_a_result_and_rates_that_print_alike_tie() {
    let cheapest = |rows: &str| {
        let prices = parse(&[format!("Drive,Capacity,Price\n{rows}")]).unwrap();
        let table = prices.tables([&review("Acme X1 500GB", 500)]).remove(0);
        (0..table.rows.len()).filter(|row| table.is_cheapest(*row)).collect::<Vec<_>>()
    };
    assert_eq!(cheapest("Acme X1,500GB,$60\nUntested,1TB,$70\nDear,1TB,$200\n"), [1]);
    assert_eq!(cheapest("Acme X1,500GB,$60\nUntested,1TB,$119.99\nDear,1TB,$200\n"), [0, 1]);
    assert!(cheapest("Acme X1,500GB,$60\n").is_empty());
}
