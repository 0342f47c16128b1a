mod logs;
#[cfg(unix)]
mod meters;
