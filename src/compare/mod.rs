//! Differences between drives, with confidence intervals, and whether results are alike.
