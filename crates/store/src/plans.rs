//! Named caps on what a user may use in a day.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sql::{found, rows_of};
use crate::{Operator, Principal, Store, StoreError};

/// Caps for a day, from midnight UTC. Null is no cap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub name: String,
    pub questions: Option<u32>,
    pub uploads: Option<u32>,
    pub images: Option<u32>,
    pub tokens: Option<u32>,
}

type PlanRow = (String, Option<i64>, Option<i64>, Option<i64>, Option<i64>);

const PLANS: &str = "SELECT name, questions, uploads, images, tokens FROM plans";

fn plan((name, questions, uploads, images, tokens): PlanRow) -> Plan {
    let [questions, uploads, images, tokens] =
        [questions, uploads, images, tokens].map(|cap| cap.map(|cap| cap as u32));
    Plan { name, questions, uploads, images, tokens }
}

impl Store {
    pub async fn plans(&self, by: Operator) -> Result<Vec<Plan>, StoreError> {
        let rows = rows_of(format!("{PLANS} ORDER BY name"))
            .fetch_all(&mut *self.connect(by).await?)
            .await?;
        Ok(rows.into_iter().map(plan).collect())
    }

    pub async fn plan_of(&self, principal: Principal) -> Result<Option<Plan>, StoreError> {
        let sql = format!("{PLANS} WHERE name = (SELECT plan FROM users WHERE id = $1)");
        Ok(rows_of(sql)
            .bind(principal.user.0)
            .fetch_optional(&mut *self.connect(principal).await?)
            .await?
            .map(plan))
    }

    /// Adds a plan, or changes the one of that name.
    pub async fn put_plan(&self, by: Operator, plan: &Plan) -> Result<(), StoreError> {
        let upsert = sqlx::query(
            "INSERT INTO plans VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name)
             DO UPDATE SET questions = $2, uploads = $3, images = $4, tokens = $5",
        );
        let caps = [plan.questions, plan.uploads, plan.images, plan.tokens];
        let upsert =
            caps.iter().fold(upsert.bind(&plan.name), |sql, cap| sql.bind(cap.map(i64::from)));
        upsert.execute(&mut *self.connect(by).await?).await?;
        Ok(())
    }

    /// Its users are left with no cap.
    pub async fn delete_plan(&self, by: Operator, name: &str) -> Result<(), StoreError> {
        found(
            sqlx::query("DELETE FROM plans WHERE name = $1")
                .bind(name)
                .execute(&mut *self.connect(by).await?)
                .await?,
        )
    }
}
