//! Made-up reports.

use super::text::leading_count;
use super::*;

fn sata(model: &str, rows: &str) -> Health {
    parse(&format!("Device Model: {model}\n{rows}")).unwrap().health.unwrap()
}

#[test]
fn counts_read_the_same_in_any_locale() {
    for text in [
        "1234567",
        "1,234,567 [632 GB]",
        "1.234.567",
        "1 234 567 bytes",
        "1'234'567",
        "12,34,567",
        "0x12d687",
    ] {
        assert_eq!(leading_count(text), Some(1_234_567), "{text}");
    }
    let others = ["44274h+58m+10.590s", "36 (Min/Max 20/51)", "0 0 0", "100%", "-", "12 34"];
    assert_eq!(others.map(leading_count), [Some(44_274), Some(36), Some(0), Some(100), None, Some(12)]);
}

#[test]
fn bytes_written_are_given_only_in_a_unit_that_is_known() {
    let written = |model, name: &str, raw: u64, sectors: Option<u64>| {
        let standard =
            sectors.map(|sectors| format!("0x01  0x018  6  {sectors}  ---  Logical Sectors Written"));
        let rows = format!(
            "12 Power_Cycle_Count -O--CK 100 100 000 - 3\n241 {name} -O--CK 100 100 000 - {raw}\n{}",
            standard.unwrap_or_default()
        );
        sata(model, &rows).host_written.map(|bytes| bytes.0)
    };
    assert_eq!(written("Any", "Host_Writes_32MiB", 64, None), Some(2 << 30));
    assert_eq!(written("Any", "Lifetime_Writes_GiB", 64, Some(0)), Some(64 << 30));
    assert_eq!(written("Any", "Total_LBAs_Written", 500, None), None);
    assert_eq!(written("Any", "Total_LBAs_Written", 500, Some(1 << 20)), Some(512 << 20));
    assert_eq!(written("Samsung SSD 870", "Total_LBAs_Written", 500, None), Some(256_000));
    // 5 TiB, of which 32 bits of sectors keep 1 TiB.
    assert_eq!(written("Any", "Total_LBAs_Written", 5 << 15, Some(1 << 31)), Some(5 << 40));
}

#[test]
fn an_attribute_at_its_threshold_is_an_alert_in_either_form_of_the_table() {
    for row in [
        "5 Reallocated_Sector_Ct PO--CK 009 009 010 NOW 812",
        "5 Reallocated_Sector_Ct 0x0033 009 009 010 Pre-fail Always FAILING_NOW 812",
    ] {
        let health = sata("Any", row);
        assert_eq!((health.alerts.len(), health.reallocated), (1, Some(812)));
    }
}

#[test]
fn two_drives_and_other_text_are_refused() {
    let cause = |text: &str| parse(text).unwrap_err().cause().to_owned();
    assert!(cause("Model Number: A\nModel Number: B").contains("more than one"));
    assert!(cause("Selling my SSD: 1 TB, as new").contains("no drive's model"));
    assert!(cause("{ \"json_format_version\": [1, 0], \"model_name\": ").contains("cut short"));
    assert!(parse("Model Number: A\n> Model Number: A").is_ok());
}
