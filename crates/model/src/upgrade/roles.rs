//! The first release had no roles, and found each step by its id. Eight of those ids are not their role's name.

/// The id by which a stored plan that binds no role names the step for `role`. Metrics of power are named after it too.
pub fn step_id(analysis: &str, role: &'static str) -> &'static str {
    match (analysis, role) {
        ("consistency" | "spare-area", "load") => "writes",
        ("heat-soak", "load") => "soak",
        ("compressibility", "compressible_write") => "sequential_write_compressible",
        ("compressibility", "incompressible_write") => "sequential_write_incompressible",
        ("compressibility", "compressible_read") => "sequential_read_compressible",
        ("compressibility", "sweep") => "sweep_write",
        ("fill-states", "steady") => "worn_in",
        _ => role,
    }
}
