//! Results as CSV, xlsx, Markdown and JSON for other tools.
