//! `ssdlab watch`: a small web server for one result.

use std::convert::Infallible;
use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use ssdlab_lab::{Error, Result, Watch};

use super::output;

/// The pages load nothing but their own updates, and no other site may frame them.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; \
    connect-src 'self'; frame-ancestors 'none'";
/// Accepting fails while the process is out of descriptors, and would spin.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  ssdlab watch result --listen 127.0.0.1:8080")]
pub(super) struct Args {
    /// The folder that --out named
    result: PathBuf,
    /// Where to serve; anyone who can reach this address can read the result. Port 0 is any free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:0")]
    listen: String,
}

struct Site {
    watch: Mutex<Watch>,
    /// The host as the user wrote it, and the address that it stands for.
    name: String,
    address: IpAddr,
}

pub(super) fn run(args: Args) -> Result<()> {
    let watch = Mutex::new(Watch::open(&args.result)?);
    let refusal = |cause: std::io::Error| {
        Error::input(format!("cannot listen on {}: {cause}", args.listen))
            .fix("give an address of this machine and a free port, like 127.0.0.1:8080")
    };
    let listener = TcpListener::bind(&args.listen).map_err(refusal)?;
    let address = listener.local_addr().map_err(refusal)?;
    let name = args.listen.rsplit_once(':').map_or("", |(name, _)| name).to_owned();
    // The review comes first for the processor.
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
    output::print(&format!("http://{address}/"))?;
    if !address.ip().is_loopback() {
        output::note(
            "warning: anyone who can reach this address can read the result, with its serial numbers and paths.",
        );
    }
    output::note("Ctrl-C ends the watch, and not the review.");
    let site = Arc::new(Site { watch, name, address: address.ip() });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime
        .and_then(|runtime| runtime.block_on(serve(listener, site)))
        .map_err(|cause| Error::failed(format!("cannot serve: {cause}")))
}

async fn serve(listener: TcpListener, site: Arc<Site>) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?;
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            continue;
        };
        let site = Arc::clone(&site);
        let service =
            service_fn(move |request| std::future::ready(Ok::<_, Infallible>(site.answer(&request))));
        // With a timer, a client that never finishes its request is dropped.
        tokio::spawn(
            http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service),
        );
    }
}

impl Site {
    /// Another site's script can reach us by having its own name resolve to our address, and then sends that name.
    fn is_our_host<B>(&self, request: &Request<B>) -> bool {
        let mut hosts = request.headers().get_all(header::HOST).iter();
        let (Some(host), None) = (hosts.next(), hosts.next()) else { return false };
        let Ok(authority) = Authority::try_from(host.as_bytes()) else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if authority.as_str().contains('@') => false,
            Ok(address) => address.is_loopback() || address == self.address || self.address.is_unspecified(),
            Err(_) => {
                ["localhost", &self.name].iter().any(|name| authority.host().eq_ignore_ascii_case(name))
            }
        }
    }

    fn answer<B>(&self, request: &Request<B>) -> Response<String> {
        let mut watch = self.watch.lock().unwrap_or_else(PoisonError::into_inner);
        let made = |page: Result<String>| {
            page.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
        };
        let refused = |status, text: &str| Err((status, text.to_owned()));
        let page = match request.uri().path() {
            _ if !self.is_our_host(request) => {
                refused(StatusCode::FORBIDDEN, "Open the address that ssdlab watch printed.")
            }
            _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
                refused(StatusCode::METHOD_NOT_ALLOWED, "This only reads.")
            }
            "/" => made(watch.page()),
            "/live" => made(watch.panel()),
            "/report" => made(watch.report()),
            _ => refused(StatusCode::NOT_FOUND, "There is no such page."),
        };
        let (status, kind, body) = match page {
            Ok(page) => (StatusCode::OK, "text/html; charset=utf-8", page),
            Err((status, text)) => (status, "text/plain; charset=utf-8", text),
        };
        let mut response = Response::new(body);
        *response.status_mut() = status;
        let headers = [
            (header::CONTENT_TYPE, kind),
            (header::ALLOW, "GET, HEAD"),
            (header::CACHE_CONTROL, "no-store"),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
