//! Reads the analyses that a test asks for, and checks that its steps can play their roles.

use super::fields::{Fields, choose};
use super::node::Node;
use super::steps::Steps;
use crate::distinct;
use crate::error::Result;
use crate::plan::{ANALYSES, Analysis, Binding, Role, Step, Test};
use crate::text::suggest;

pub(super) fn read(fields: &Fields, reader: &Steps, test: &mut Test) -> Result<()> {
    let known: Vec<(&str, Analysis)> = ANALYSES.iter().map(|each| (each.name, each.analysis)).collect();
    let asked = fields.node("analysis")?;
    let asked =
        asked.iter().flat_map(Node::items).map(|item| item.read(|name| choose(name, "analysis", &known)));
    let analyses = distinct(asked.collect::<Result<Vec<_>>>()?);
    test.presentation.analysis = analyses.first().copied();
    test.presentation.further_analyses = analyses.iter().skip(1).copied().collect();

    let roles = fields.table("roles")?;
    if let Some(roles) = &roles {
        let names =
            || analyses.iter().flat_map(|analysis| analysis.description().roles).map(|role| role.name);
        for entry in roles.entries.iter() {
            // Any step has figures of power, which are named after its role.
            if !analyses.contains(&Analysis::Power) && names().all(|name| name != entry.key) {
                let advice = match names().next() {
                    Some(_) => suggest(&entry.key, names()),
                    None => "ask for an `analysis` that has it; `ssdlab plans` lists them".to_owned(),
                };
                return Err(entry.key_place.error(format!("the test has no role `{}`", entry.key), advice));
            }
            let id = roles.read(&entry.key, |id| reader.check_id(id).map(|()| id.to_owned()))?;
            test.presentation.roles.extend(id.map(|id| (entry.key.clone(), id)));
        }
    }
    analyses.iter().try_for_each(|analysis| check(*analysis, test, fields, roles.as_ref()))
}

fn check(analysis: Analysis, test: &Test, fields: &Fields, roles: Option<&Fields>) -> Result<()> {
    let (description, bindings) = (analysis.description(), test.bindings(analysis));
    let steps = Step::flatten(&test.steps);
    for Binding { role, id } in &bindings {
        let bound = roles.filter(|roles| roles.has(role.name));
        let place = bound.map_or_else(|| fields.place_of("analysis"), |roles| roles.place_of(role.name));
        let refusal = |fault: String, advice: String| {
            let cause =
                format!("`{id}` cannot play the role `{}` of `{}`: {fault}", role.name, description.name);
            Err(place.error(cause, advice))
        };
        let players: Vec<&&Step> =
            steps.iter().filter(|step| step.tag().is_some_and(|tag| tag.id == *id)).collect();
        if players.is_empty() || !players.iter().all(|step| role.does.is_done_by(step)) {
            let advice =
                format!("change the step, or bind another with roles = {{ {} = \"ID\" }}", role.name);
            return refusal(format!("that takes {}", role.does.describe()), advice);
        }
        let has =
            |name: &&str| players.iter().filter_map(|step| step.tag()).all(|tag| tag.at.contains_key(*name));
        if let Some(name) = role.at.iter().find(|name| !has(name)) {
            let advice = format!("give the step sweep = {{ {name} = [...] }}, or at = {{ {name} = ... }}");
            return refusal(format!("it has no coordinate `{name}`"), advice);
        }
    }

    let is_unplayed = |role: &&Role| bindings.iter().all(|binding| binding.role != *role);
    let needs_no_role = match analysis {
        Analysis::Power => true,
        Analysis::Snia => test.steps.iter().any(|step| matches!(step, Step::UntilSteady { .. })),
        _ => false,
    };
    let missing = description.roles.iter().filter(is_unplayed).find(|role| role.is_required);
    if let Some(role) =
        missing.or(description.roles.first().filter(|_| bindings.is_empty() && !needs_no_role))
    {
        let cause = format!("no step plays the role `{}` of `{}`", role.name, description.name);
        let advice =
            format!("bind one with roles = {{ {} = \"ID\" }}; `ssdlab plans` lists the roles", role.name);
        return Err(fields.error("analysis", cause, advice));
    }
    let lacking = match analysis {
        Analysis::Verify if !steps.iter().any(|step| matches!(step, Step::Verify { .. })) => "verify",
        Analysis::Capacity if !steps.iter().any(|step| matches!(step, Step::Prove { .. })) => "prove",
        Analysis::Scan if !steps.iter().any(|step| matches!(step, Step::Scan { .. })) => "scan",
        Analysis::PowerCut if test.power_cut().is_none() => "power-cut",
        _ => return Ok(()),
    };
    let cause = format!("no step verifies what `{}` reports", description.name);
    Err(fields.error("analysis", cause, format!("add one with do = \"{lacking}\"")))
}
