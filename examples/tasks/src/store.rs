//! The SQLite database. It can only be queried as one user, so no tool can forget whose tasks it reads.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, Params, Result, Row};
use schemars::JsonSchema;
use serde::Serialize;

// An id is never used twice, so a late approval cannot delete a newer task.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS tasks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        owner TEXT NOT NULL,
        title TEXT NOT NULL,
        done INTEGER NOT NULL DEFAULT FALSE
    );
    CREATE INDEX IF NOT EXISTS tasks_by_owner ON tasks (owner);
";

/// Everyone's tasks.
#[derive(Clone)]
pub struct Database(Arc<Mutex<Connection>>);

/// One user's tasks.
pub struct Tasks {
    database: Database,
    owner: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Task {
    pub id: i64,
    pub title: String,
    pub done: bool,
}

impl Database {
    /// Opens the file, or creates it. `:memory:` keeps nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self(Arc::new(connection.into())))
    }

    pub(crate) fn of(&self, owner: &str) -> Tasks {
        Tasks {
            database: self.clone(),
            owner: owner.into(),
        }
    }
}

impl Tasks {
    pub fn list(&self, done: Option<bool>) -> Result<Vec<Task>> {
        let sql = "SELECT * FROM tasks WHERE owner = ? AND done = coalesce(?, done) ORDER BY id";
        self.query(sql, (&self.owner, done))
    }

    pub fn get(&self, id: i64) -> Result<Option<Task>> {
        let sql = "SELECT * FROM tasks WHERE owner = ? AND id = ?";
        Ok(self.query(sql, (&self.owner, id))?.pop())
    }

    pub fn add(&self, title: &str) -> Result<Task> {
        let sql = "INSERT INTO tasks (owner, title) VALUES (?, ?) RETURNING *";
        Ok(self.query(sql, (&self.owner, title))?.remove(0))
    }

    pub fn set_done(&self, id: i64, done: bool) -> Result<Option<Task>> {
        let sql = "UPDATE tasks SET done = ? WHERE owner = ? AND id = ? RETURNING *";
        Ok(self.query(sql, (done, &self.owner, id))?.pop())
    }

    pub fn delete(&self, id: i64) -> Result<Option<Task>> {
        let sql = "DELETE FROM tasks WHERE owner = ? AND id = ? RETURNING *";
        Ok(self.query(sql, (&self.owner, id))?.pop())
    }

    fn query(&self, sql: &str, params: impl Params) -> Result<Vec<Task>> {
        let connection = self
            .database
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let task = |row: &Row| {
            Ok(Task {
                id: row.get("id")?,
                title: row.get("title")?,
                done: row.get("done")?,
            })
        };
        connection.prepare(sql)?.query_map(params, task)?.collect()
    }
}
