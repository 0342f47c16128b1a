//! Analysis of reviews whose measurements are made up, so that every figure is known.
