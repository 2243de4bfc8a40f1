pub struct Site;
impl Site {
    pub fn new(_: crate::app::App, _: url::Url) -> Self {
        Self
    }
}
pub async fn serve(_: tokio::net::TcpListener, _: Site, _: tokio_util::sync::CancellationToken) {}
