//! Where a command's output goes. Every output file is written here, by one rule, whole or not at all.
//!
//! A file that is in use, is an input or belongs to a result is never replaced. Any other is replaced if it is
//! writable and either empty or, by its content, an earlier output of the same kind; else only with `--force`.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use ssdlab_device::check_not_in_use;
use ssdlab_model::error::{Error, ErrorCode, Result, message};
use ssdlab_model::output::{Kind, holds};
use ssdlab_model::result::{JOURNAL_FILE, check_unused};

/// As `--out`, standard output.
pub(crate) const STANDARD_OUTPUT: &str = "-";
/// How much of a file's start is looked at to tell what wrote it.
const HEAD: u64 = 4096;

/// What the command was given, besides the path.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Terms<'a> {
    pub inputs: &'a [PathBuf],
    pub force: bool,
    /// The page is that of the result in its folder, and of no other.
    pub is_result_page: bool,
}

/// A place that has passed the rule.
pub(crate) struct Destination<'a> {
    /// With links followed. `None` is standard output.
    path: Option<PathBuf>,
    kind: Kind,
    terms: Terms<'a>,
}

pub(crate) fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == STANDARD_OUTPUT
}

impl<'a> Destination<'a> {
    pub fn claim(path: &Path, kind: Kind, terms: Terms<'a>) -> Result<Self> {
        if is_standard_output(path) {
            return match kind.is_text {
                true => Ok(Self { path: None, kind, terms }),
                false => Err(Error::input(format!(
                    "{} is not text, so it cannot go to standard output",
                    kind.name
                ))
                .fix(message!("name a file with {Out}"))),
            };
        }
        let real = path.canonicalize().ok().filter(|_| path.is_symlink()).unwrap_or_else(|| path.to_owned());
        check(&real, kind, terms).map(|()| Self { path: Some(real), kind, terms })
    }

    pub fn write(self, content: &[u8]) -> Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(content).map_err(|cause| self.failure(&cause))?;
        self.commit(draft)
    }

    /// A file without a name, of which nothing is left however the process ends. Creates the folders above.
    pub fn draft(&self) -> Result<File> {
        let draft = match self.path.as_deref().map(folder_of) {
            Some(folder) => fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)),
            None => tempfile::tempfile(),
        };
        draft.map_err(|cause| self.failure(&cause))
    }

    /// Puts a finished draft in place.
    pub fn commit(self, mut draft: File) -> Result<()> {
        let placed = match &self.path {
            Some(path) => {
                // A recording may have taken hours.
                check(path, self.kind, self.terms)?;
                replace(path, &mut draft)
            }
            None => match draft.rewind().and_then(|()| io::copy(&mut draft, &mut io::stdout())) {
                // A reader that has gone away, as `head` does, is no error.
                Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                copied => copied.and_then(|_| io::stdout().flush()),
            },
        };
        placed.map_err(|cause| self.failure(&cause))
    }

    pub fn failure(&self, cause: &io::Error) -> Error {
        use io::ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem};

        let place = self.path.as_ref().map_or("to standard output".into(), |path| path.display().to_string());
        let text = format!("cannot write {place}: {cause}");
        let is_refused = matches!(cause.kind(), PermissionDenied | NotFound | ReadOnlyFilesystem);
        let error = if is_refused { Error::input(text) } else { Error::failed(text) };
        error.because(cause).fix("choose a folder that you may write to and that has room")
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn check(path: &Path, kind: Kind, terms: Terms) -> Result<()> {
    let folder = folder_of(path);
    check_is_named(path)?;
    check_folder(folder)?;
    let refusal =
        |what: &str| Error::input(format!("{} {what}", path.display())).about(path).fix("name another file");
    let taken = |what: &str| refusal(what).coded(ErrorCode::OutputExists);
    let kept = |what: &str| taken(what).fix(message!("name another file, or replace it with {Force}"));
    let of_a_result = || taken("belongs to a result, and results are never overwritten");
    let is_other_page =
        path.ends_with("report.html") && folder.join(JOURNAL_FILE).exists() && !terms.is_result_page;
    if path.ends_with(JOURNAL_FILE) || is_other_page {
        return Err(of_a_result());
    }
    let found = match path.metadata() {
        Ok(found) if found.is_dir() => return Err(refusal("is a folder")),
        Ok(found) if !found.is_file() => return Err(refusal("is not an ordinary file")),
        Ok(found) => found,
        // What it leads to may be on a drive that is not mounted.
        Err(_) if path.is_symlink() && !terms.force => return Err(kept("is a link that leads nowhere")),
        Err(_) => return Ok(()),
    };
    let real = path.canonicalize().ok();
    if real.is_some() && terms.inputs.iter().any(|input| input.canonicalize().ok() == real) {
        return Err(taken("is one of the inputs"));
    }
    let head = head_of(path);
    if holds(&head[..head.len().min(32)], "ssdlab_journal") {
        return Err(of_a_result());
    }
    check_not_in_use(path).map_err(|error| error.fix("name another file"))?;
    match () {
        () if terms.force => Ok(()),
        () if found.len() > 0 && !(kind.is_own)(&head, path) => {
            Err(kept(&format!("exists, and is not {}", kind.name)))
        }
        // Renaming over a file takes no right to write to it, so the system would not object.
        () if found.permissions().readonly() => Err(kept("is read-only")),
        () => Ok(()),
    }
}

fn head_of(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head));
    head
}

/// Whether `path` is an earlier output of this kind.
pub(crate) fn is_earlier(path: &Path, kind: Kind) -> bool {
    path.is_file() && (kind.is_own)(&head_of(path), path)
}

/// A request may leave out what the command line demands, and an empty path would stand for the working folder.
pub(crate) fn check_is_named(path: &Path) -> Result<()> {
    match path.as_os_str().is_empty() {
        true => {
            Err(Error::input("the request leaves out a path that it needs")
                .fix("name the file or the folder"))
        }
        false => Ok(()),
    }
}

pub(crate) fn check_are_named(paths: &[PathBuf]) -> Result<()> {
    check_is_named(paths.first().map_or(Path::new(""), |first| first))
}

/// Refuses a place that cannot become a new result.
pub(crate) fn check_result_folder(folder: &Path) -> Result<()> {
    check_is_named(folder).and_then(|()| check_unused(folder)).and_then(|()| check_folder(folder))
}

/// Refuses a place that is neither a folder nor free for one, and anything under `/dev`.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    if is_standard_output(folder) {
        return Err(Error::input("this output is a folder, so it cannot go to standard output")
            .fix(message!("name a folder with {Out}")));
    }
    let absolute = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let Some(existing) = absolute.ancestors().find_map(|place| place.canonicalize().ok()) else {
        return Ok(());
    };
    let what = match () {
        () if !existing.is_dir() => "is not a folder",
        () if existing.starts_with("/dev") && !existing.starts_with("/dev/shm") => "is for devices",
        () => return Ok(()),
    };
    Err(Error::input(format!("{} {what}", existing.display())).fix(message!("name another place with {Out}")))
}

/// Gives the draft a name beside `path`, and renames that over it.
fn replace(path: &Path, draft: &mut File) -> io::Result<()> {
    let name_it = |name: &Path| {
        link(draft, name).or_else(|_| {
            let mut copy = File::create_new(name)?;
            let copied = draft.rewind().and_then(|()| io::copy(draft, &mut copy));
            copied.map(|_| copy).inspect_err(|_| drop(fs::remove_file(name)))
        })
    };
    let named = tempfile::Builder::new().prefix(".ssdlab-").make_in(folder_of(path), name_it)?;
    // Only when there is an old file to lose is a power cut worth the wait.
    if let Ok(old) = path.metadata() {
        let _ = named.as_file().set_permissions(old.permissions());
        named.as_file().sync_all()?;
        // Windows renames nothing over a read-only file.
        #[cfg(windows)]
        if old.permissions().readonly() {
            fs::remove_file(path)?;
        }
    }
    named.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Spares the copy, where a file without a name can be given one.
fn link(draft: &File, name: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(draft));
        let handle = draft.try_clone()?;
        Ok(linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW).map(|()| handle)?)
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (draft, name);
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Writes the command's man pages, each a file's name with its roff, into a folder. All are claimed first.
#[cfg(feature = "cli")]
pub fn write_man_pages(folder: &Path, pages: &[(String, String)], force: bool) -> Result<()> {
    const MAN_PAGE: Kind = Kind {
        name: "a man page that ssdlab wrote",
        is_text: true,
        is_own: |head, _| holds(head, "\n.TH ssdlab") && holds(head, " \"ssdlab "),
    };
    check_folder(folder)?;
    let claim = |name| Destination::claim(&folder.join(name), MAN_PAGE, Terms { force, ..Terms::default() });
    let places = pages.iter().map(|(name, _)| claim(name)).collect::<Result<Vec<_>>>()?;
    places.into_iter().zip(pages).try_for_each(|(place, (_, roff))| place.write(roff.as_bytes()))
}
