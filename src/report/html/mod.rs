//! The report as one offline page, and its charts as pictures.
