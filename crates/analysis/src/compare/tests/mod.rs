mod anonymise;
mod likeness;
mod statistics;
