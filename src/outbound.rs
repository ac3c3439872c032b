//! HTTP clients. Only the given address is trusted, so none follows a redirect. Any status is an answer.

use std::time::Duration;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};
use ureq::typestate::AgentScope;
use url::{Host, Url};

/// Whether nobody on the network can read or change what is sent to `url`.
pub fn is_protected(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)
}

/// For a service that the settings name, which may lie beyond the machine's proxy.
pub fn agent_for(url: &Url, patience: Duration) -> Agent {
    let settings = settings(patience);
    if is_loopback(url) { settings.proxy(None) } else { settings }.build().new_agent()
}

/// For the commands that call a daemon. Their token goes through no proxy.
pub fn daemon_agent(patience: Duration, connections: usize) -> Agent {
    settings(patience)
        .max_idle_connections(connections)
        .max_idle_connections_per_host(connections)
        .proxy(None)
        .build()
        .new_agent()
}

fn settings(patience: Duration) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .provider(TlsProvider::NativeTls)
        .root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(patience))
        .http_status_as_error(false)
        .max_redirects(0)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
