//! Serves a peer's router as toolguide serves its own: on loopback, without Nagle's delay.

use axum::serve::ListenerExt;

pub async fn serve(router: axum::Router) -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("serving http://{}/mcp", listener.local_addr()?);
    axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), router).await
}
