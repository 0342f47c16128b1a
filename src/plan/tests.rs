//! The language as a whole: text in, a plan or an error out.

use super::*;

fn built_in(name: &str) -> Plan {
    load(&Selection { plan: Some(name.to_owned()), ..Selection::default() })
        .unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn every_built_in_plan_loads_under_its_name_and_prints_back() {
    for name in builtin::names() {
        let plan = built_in(name);
        assert_eq!(plan.name, name);
        let printed = parse(&to_toml(&plan), "printed", &Selection::default());
        assert!(printed.unwrap_or_else(|error| panic!("{error}")) == plan, "{name}");
    }
}
