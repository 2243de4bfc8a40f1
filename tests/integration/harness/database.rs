//! An empty database that lasts as long as one test.

use std::path::Path;

use sqlx::{AssertSqlSafe, Connection, PgConnection, PgPool, migrate::Migrator};
use url::Url;

pub struct TestDatabase {
    pub url: String,
    name: String,
}

impl TestDatabase {
    pub async fn create() -> Self {
        let name = format!("vigie_test_{:016x}", rand::random::<u64>());
        administer(format!("create database {name}")).await.unwrap();
        // Nothing here has to outlive a power cut.
        administer(format!("alter database {name} set synchronous_commit = off")).await.unwrap();
        let mut url: Url = server().parse().unwrap();
        url.set_path(&name);
        Self { url: url.into(), name }
    }

    /// As a release left it whose last migration was `version`, and with these `rows`.
    pub async fn as_of(version: i64, rows: &'static str) -> Self {
        let database = Self::create().await;
        let pool = PgPool::connect(&database.url).await.unwrap();
        let mut migrator = Migrator::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations")).await.unwrap();
        migrator.migrations.to_mut().retain(|migration| migration.version <= version);
        migrator.run(&pool).await.unwrap();
        sqlx::raw_sql(rows).execute(&pool).await.unwrap();
        pool.close().await;
        database
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        let statement = format!("drop database {} with (force)", self.name);
        // The test's own runtime cannot be blocked on from within.
        let drop = move || tokio::runtime::Runtime::new().unwrap().block_on(administer(statement));
        if let Ok(Err(error)) = std::thread::spawn(drop).join() {
            eprintln!("could not drop {}: {error}", self.name);
        }
    }
}

fn server() -> String {
    std::env::var("VIGIE_TEST_DATABASE_URL").expect("VIGIE_TEST_DATABASE_URL names a superuser: run `scripts/test`")
}

async fn administer(statement: String) -> sqlx::Result<()> {
    let mut connection = PgConnection::connect(&server()).await?;
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
    connection.close().await
}
