//! Made-up reports.

use ssdlab_model::link::{Link, LinkSpeed};
use ssdlab_model::smart::{Attribute, NvmeLog, ScsiLogs, Statistics, Summary, SummaryStatus};

use super::line::leading_count;
use super::*;

const NVME: &str = include_str!("../../../../tests/fixtures/import/smartctl-nvme.txt");
const SATA: &str = include_str!("../../../../tests/fixtures/import/smartctl-sata.txt");
const SAS: &str = include_str!("../../../../tests/fixtures/import/smartctl-sas.txt");
const SAS_JSON: &str = include_str!("../../../../tests/fixtures/import/smartctl-sas.json");
const NVME_CLI: &str = include_str!("../../../../tests/fixtures/import/nvme-cli.txt");
const NVME_CLI_JSON: &str = include_str!("../../../../tests/fixtures/import/nvme-cli.json");
const CRYSTAL: &str = include_str!("../../../../tests/fixtures/import/crystaldiskinfo.txt");

/// Of the drive in the samples of nvme-cli and CrystalDiskInfo.
const LOG: NvmeLog = NvmeLog {
    unsafe_shutdowns: None,
    critical_warning: Some(0),
    celsius: Some(41.0),
    spare_percent: Some(98),
    spare_threshold: Some(5),
    percent_used: Some(6),
    units_read: Some(70_000_000),
    units_written: Some(60_000_000),
    power_cycles: Some(900),
    power_on_hours: Some(5200),
    media_errors: Some(0),
    minutes_critical: Some(2),
};

#[track_caller]
fn all<const N: usize>(text: &str) -> [Report; N] {
    parse(text).unwrap().try_into().unwrap()
}

#[track_caller]
fn one(text: &str) -> Report {
    let [report] = all(text);
    report
}

#[track_caller]
fn refusal(text: &str) -> String {
    parse(text).unwrap_err().cause().to_owned()
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}\n")).collect()
}

/// The text before `mark`, and the rest.
fn cut_at<'a>(text: &'a str, mark: &str) -> (&'a str, &'a str) {
    text.split_at(text.find(mark).unwrap())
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
    assert_eq!(leading_count("18,446,744,073,709,551,616"), Some(u64::MAX));
}

#[test]
fn either_form_of_the_table_says_which_attributes_predict_failure() {
    for (row, is_prefailure) in [
        ("5 Reallocated_Sector_Ct PO--CK 009 009 010 NOW 812", true),
        ("5 Reallocated_Sector_Ct -O--CK 009 009 010 NOW 812 532 785", false),
        ("5 Reallocated_Sector_Ct ------+ 009 009 010 NOW 812", false),
        ("5 Reallocated_Sector_Ct 0x0033 009 009 010 Pre-fail Always FAILING_NOW 812", true),
        ("5 Reallocated_Sector_Ct 0x0032 009 009 010 Old_age Always FAILING_NOW 812", false),
    ] {
        let name = "Reallocated_Sector_Ct".to_owned();
        let is_prefailure = Some(is_prefailure);
        let expected = Attribute { id: 5, name, is_prefailure, normalised: Some(9), threshold: 10, raw: 812 };
        assert_eq!(one(row).readings.attributes, [expected], "{row}");
    }
    let blank = one("5 Any ------ --- --- --- - 7\n5 Any ------ 001 001 000 - 8").readings.attributes;
    assert!(matches!(blank[..], [Attribute { normalised: None, threshold: 0, raw: 7, .. }]), "{blank:?}");
}

#[test]
fn rows_that_mail_has_wrapped_are_whole_again() {
    let rows = "5 Reallocated_Sector_Ct 0x0033 090 090 010 Pre-fail Always - 812
        194 Temperature_Celsius 0x0022 067 049 000 Old_age Always - 33 (Min/Max 18/51)";
    for word in [" Always", " - ", " 812", " 33 "] {
        assert_eq!(one(&quoted(&rows.replace(word, &format!("\n{word}")))), one(rows), "{word}");
    }
    assert_eq!(one(&rows.replace(" 812", "")).readings.attributes, one(rows).readings.attributes[1..]);
    let is_cut = |text| smartctl::is_cut_row(&line::Line::new(text));
    assert!(is_cut("5 Any 0x0033 090 090 010 - - -") && !is_cut("5 Any 0x0033 090 090 010 - - - -"));
}

#[test]
fn a_sata_report_gives_its_maker_its_link_and_its_valid_statistics() {
    let Report { tool, identity, readings } =
        one(&format!("{SATA}0x05  0x008  1  -5  ---  Current Temperature"));
    assert_eq!((tool.as_str(), identity.oui, identity.rpm), ("smartctl 7.4", Some(0x00a075), None));
    let sata = |megabits| LinkSpeed::Sata { megabits };
    assert_eq!(identity.links, [Link { speed: sata(3000), best: Some(sata(6000)) }]);
    let expected = Statistics {
        power_on_hours: Some(5692),
        sectors_written: Some(20_000_000_000),
        celsius: Some(-5.0),
        percent_used: Some(3),
        ..Statistics::default()
    };
    assert_eq!((readings.statistics, readings.attributes.len(), readings.passed), (expected, 5, Some(true)));

    let blanked = one(&SATA.replace("MADEUP0000002", "--").replace("5 00a075 1e0000002", "0 000000 ..."));
    assert_eq!((blanked.identity.serial, blanked.identity.oui), (None, Some(0)));
    assert_eq!(one(&SATA.replace("PASSED", "UNKNOWN!")).readings.passed, None);
}

#[test]
fn a_hard_disk_says_how_fast_it_spins() {
    assert_eq!(one(&SATA.replace("Solid State Device", "7200 rpm")).identity.rpm, Some(7200));
    assert_eq!(one(&SAS_JSON.replace("rate\": 0", "rate\": 10000")).identity.rpm, Some(10_000));
    assert_eq!(all::<2>(&CRYSTAL.replace("---- (SSD)", "5400 RPM"))[1].identity.rpm, Some(5400));
}

#[test]
fn a_sas_report_reads_the_same_as_text_and_as_json() {
    let report = one(SAS);
    let expected = ScsiLogs {
        celsius: Some(36.0),
        percent_used: Some(7),
        power_on_hours: Some(20_150),
        start_stop_cycles: Some(41),
        read: Some(Bytes(412_345_678_000_000)),
        written: Some(Bytes(987_654_000_000)),
        uncorrected_errors: Some(3),
        grown_defects: Some(2),
    };
    assert_eq!(report.readings, Readings { passed: Some(true), scsi: Some(expected), ..Readings::default() });
    let Identity { model, firmware, interface, oui, .. } = report.identity.clone();
    assert_eq!([model, firmware, interface].map(Option::unwrap), ["EXAMPLE SAS1920", "B002", "SAS"]);
    assert_eq!(oui, Some(0x000cca));
    for same in [SAS_JSON, &SAS_JSON.replace("987.654", "987,654"), &SAS.replace("987.654", "987,654")] {
        assert_eq!(one(same), report);
    }
    let failing =
        SAS.replace("Status: OK", "Status: WARNING - SPECIFIED TEMPERATURE EXCEEDED [asc=b, ascq=1]");
    assert_eq!(one(&failing).readings.passed, Some(false));
}

#[test]
fn a_stick_without_health_data_is_not_called_healthy() {
    let stick = "smartctl 7.4\nVendor: Any\nProduct: Stick\nSMART support is: Unavailable - device lacks SMART capability.
        SMART Health Status: OK\nCurrent Drive Temperature: 0 C";
    assert_eq!(one(stick).readings, Readings::default());
}

#[test]
fn nvme_cli_reads_the_same_in_every_form_and_order() {
    let report = one(NVME_CLI);
    assert_eq!((report.tool.as_str(), &report.readings.nvme), ("nvme-cli", &Some(LOG)));
    let Identity { pci_vendor, oui, capacity, ref model, .. } = report.identity;
    assert_eq!((pci_vendor, oui, capacity), (Some(0x1987), Some(0x6479a7), Some(Bytes(1_000_204_886_016))));
    assert_eq!(model.as_deref(), Some("Example NVMe 1TB"));

    let (identity, log) = cut_at(NVME_CLI, "Smart Log");
    let old = NVME_CLI.replace("Data Units Read", "data_units_read").replace("41 °C (314 K)", "41 C");
    for same in [
        NVME_CLI_JSON,
        &old,
        &format!("{log}{identity}"),
        &format!("{identity}{}", cut_at(NVME_CLI_JSON, "{\n  \"critical").1),
        &NVME_CLI.replace("41 °C", "105 °F"),
        &NVME_CLI_JSON.replace("EX1.4 ", "EX1.4\\u0000"),
        &NVME_CLI_JSON
            .replace("warning\": 0", "warning\": { \"value\": 0, \"ro\": 0 }")
            .replace("5200", "\"5200\""),
    ] {
        assert_eq!(one(same), report, "{same}");
    }
    assert_eq!((one(log).readings, one(identity).identity), (report.readings, report.identity));
}

#[test]
fn crystaldiskinfo_gives_its_head_its_table_and_its_dumps() {
    let [nvme, sata] = all(CRYSTAL);
    assert_eq!((nvme.tool.as_str(), nvme.readings.nvme), ("CrystalDiskInfo 9.3.2", Some(LOG)));
    let expected = Summary {
        status: Some(SummaryStatus::Good),
        life_left_percent: Some(94),
        celsius: Some(41.0),
        power_on_hours: Some(5200),
        power_cycles: Some(900),
        read: Some(Bytes::gib(33_378)),
        written: Some(Bytes::gib(28_610)),
    };
    assert_eq!(nvme.readings.summary, expected);
    let Identity { pci_vendor, oui, capacity, links, .. } = nvme.identity;
    assert_eq!((pci_vendor, oui, capacity), (Some(0x1987), Some(0x6479a7), Some(Bytes(1_000_204_886_016))));
    let pcie = |generation, lanes| LinkSpeed::Pcie { generation, lanes };
    assert_eq!(links, [Link { speed: pcie(3, 2), best: Some(pcie(4, 4)) }]);

    let Identity { serial, oui, capacity, link, .. } = sata.identity;
    assert_eq!((serial, oui, capacity), (None, Some(0x00a075), Some(Bytes(500_107_862_016))));
    assert_eq!(link.as_deref(), Some("SATA 6.0 Gb/s"));
    let mut by_smartctl = one(SATA).readings.attributes;
    by_smartctl.retain(|attribute| attribute.id != 194);
    by_smartctl.iter_mut().for_each(|attribute| attribute.name.clear());
    assert_eq!(sata.readings.attributes, by_smartctl);
}

#[test]
fn crystaldiskinfo_reads_the_same_in_any_language_and_columns() {
    let translated =
        (CRYSTAL.replace(" hours", " 時間").replace("Good", "正常").replace("Power-on Hours", "使用時間"))
            .replace("1000.2 GB", "1000,2 GB")
            .replace("__0 00000000163C", "--- 5A00000000163C");
    assert_eq!(all::<2>(&translated), all(CRYSTAL));
    let [unknown, _] = all(&CRYSTAL.replace("Good", "Hyvä"));
    assert_eq!(
        (unknown.readings.summary.status, unknown.readings.summary.life_left_percent),
        (None, Some(94))
    );
}

#[test]
fn a_link_behind_usb_is_not_taken_for_the_connection() {
    let [_, drive] = all(&CRYSTAL.replace(": Serial ATA", ": UASP (Serial ATA)"));
    assert_eq!((drive.identity.interface.as_deref(), drive.identity.links.len()), (Some("SATA"), 0));
    assert_eq!(drive.readings, all::<2>(CRYSTAL)[1].readings);
}

#[test]
fn each_drive_of_a_message_reads_as_it_does_alone() {
    let mut parts = [NVME, SAS_JSON, CRYSTAL, NVME_CLI, SATA];
    for _ in 0..parts.len() {
        parts.rotate_left(1);
        let alone: Vec<Report> = parts.iter().flat_map(|part| parse(part).unwrap()).collect();
        assert_eq!(alone.len(), 6);
        for between in
            ["", "\nAnd the next:\nModel: as in the photo\nSerial number: ask me\nPower on hours: 3\n"]
        {
            let message = parts.join(between);
            assert_eq!(parse(&message).unwrap(), alone, "{message}");
            assert_eq!(parse(&format!("{message}\nYou wrote:\n{}", quoted(&message))).unwrap(), alone);
        }
    }
}

#[test]
fn a_sellers_own_figures_change_nothing() {
    let claims = "Model Number: MZ-V9P2T0\nPower On Hours: 3\nPower Cycles: 1\nHealth status: Good (100%)\n";
    for report in [NVME, SATA, SAS, NVME_CLI] {
        for message in
            [format!("{claims}{report}"), format!("{report}{claims}"), format!("{report}Power Cycles: 1")]
        {
            assert_eq!(one(&message), one(report), "{message}");
        }
    }
}

#[test]
fn reports_of_one_drive_are_one_unless_their_counters_differ() {
    let (head, _) = cut_at(SATA, " 12 Power");
    assert_eq!(one(&format!("{}{SATA}", quoted(head))), one(SATA));
    assert_eq!(one(&format!("{NVME}{}", NVME.replace("38 Celsius", "40 Celsius"))), one(NVME));
    let later = NVME.replace("4,310", "4,400");
    assert_eq!(all(&format!("{NVME}{later}")), [one(NVME), one(&later)]);
    let twin = NVME.replace("MADEUP0000001", "MADEUP0000009");
    assert_eq!(all(&format!("{NVME}{twin}")), [one(NVME), one(&twin)]);

    // `smartctl -i`, and then `smartctl -A`.
    let (identity, counters) = cut_at(SATA, "=== START OF READ");
    assert_eq!(one(&format!("{identity}smartctl 7.4\n{counters}")), one(SATA));
}

#[test]
fn counters_without_a_name_go_only_to_a_drive_that_is_plainly_theirs() {
    let other = NVME_CLI.replace("0000004", "0000008").replace("5,200", "77").replace("nvme0", "nvme1");
    let ((name_0, log_0), (name_1, log_1)) = (cut_at(NVME_CLI, "Smart Log"), cut_at(&other, "Smart Log"));
    let both = [one(NVME_CLI), one(&other)];
    assert_eq!(all(&[name_0, log_0, name_1, log_1].concat()), both);
    assert_eq!(all(&[log_0, name_0, log_1, name_1].concat()), both);
    let typed = |number| format!("$ sudo nvme id-ctrl /dev/nvme{number}n1\n");
    assert_eq!(all(&[&typed(0), name_0, &typed(1), name_1, log_1, log_0].concat()), both);
    assert_eq!(all(&[&typed(0), name_0, log_1].concat()), [one(name_0), one(log_1)]);
    assert_eq!(all(&[log_0, log_1].concat()), [one(log_0), one(log_1)]);
    let (crystal_head, _) = cut_at(CRYSTAL, "-- S.M.A.R.T.");
    assert_eq!(all(&[crystal_head, log_1].concat()), [one(crystal_head), one(log_1)]);

    for unclear in [[name_0, name_1, log_0, log_1].concat(), [log_0, name_0, log_1].concat()] {
        assert!(refusal(&unclear).contains("cannot be told which drive"), "{unclear}");
    }
    let (_, table) = cut_at(SATA, "  5 Realloc");
    assert!(refusal(&format!("{SATA}{}", table.replace("5692", "12"))).contains("line 30 contradicts"));
}

#[test]
fn damaged_json_other_text_and_too_many_drives_are_refused() {
    assert!(refusal("Selling my SSD: 1 TB, as new\nModel: Any").contains("no drive's model"));
    assert!(refusal(&format!("{NVME}{}", &SAS_JSON[..400])).contains("cut short"));
    assert!(refusal(&NVME_CLI_JSON[..NVME_CLI_JSON.len() - 9]).contains("cut short"));
    let drives = |count| (0..count).map(|number| format!("Model Number: A{number}\n")).collect::<String>();
    assert_eq!(parse(&drives(MOST_REPORTS)).unwrap().len(), MOST_REPORTS);
    assert!(refusal(&drives(MOST_REPORTS + 1)).contains("limit of 100"));
}
