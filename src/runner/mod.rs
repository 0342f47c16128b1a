//! Takes a target through a plan.
