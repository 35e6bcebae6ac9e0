//! Counts what each user uses in a day, and holds them to their plan.

use std::fmt;
use std::time::Duration;

use lazaret_store::{Plan, Principal, Window};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Engine, EngineError};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Meter {
    Questions,
    Uploads,
    Images,
    Tokens,
}

/// How much of one thing a user has used since midnight UTC.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Used {
    pub meter: Meter,
    pub used: u64,
    pub cap: Option<u32>,
}

impl Meter {
    const ALL: [Self; 4] = [Self::Questions, Self::Uploads, Self::Images, Self::Tokens];

    fn cap(self, plan: Option<&Plan>) -> Option<u32> {
        match self {
            Self::Questions => plan?.questions,
            Self::Uploads => plan?.uploads,
            Self::Images => plan?.images,
            Self::Tokens => plan?.tokens,
        }
    }

    fn counter(self, principal: Principal) -> String {
        format!("{self} {}", principal.user())
    }

    fn used_up(self) -> EngineError {
        EngineError::OverQuota { meter: self, renewed_in: Window::present(DAY).remaining() }
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Questions => "questions",
            Self::Uploads => "uploads",
            Self::Images => "images",
            Self::Tokens => "tokens",
        })
    }
}

impl Engine {
    pub async fn usage(&self, principal: Principal) -> Result<Vec<Used>, EngineError> {
        let plan = self.store.plan_of(principal).await?;
        let mut usage = Vec::new();
        for meter in Meter::ALL {
            let used = self.store.counted(&meter.counter(principal), Window::present(DAY)).await?;
            usage.push(Used { meter, used, cap: meter.cap(plan.as_ref()) });
        }
        Ok(usage)
    }

    /// Counts one more, or refuses it.
    pub(crate) async fn spend_one(
        &self,
        principal: Principal,
        meter: Meter,
    ) -> Result<(), EngineError> {
        let cap = meter.cap(self.store.plan_of(principal).await?.as_ref());
        let counted =
            self.store.count(&meter.counter(principal), Window::present(DAY), 1, cap).await?;
        counted.then_some(()).ok_or_else(|| meter.used_up())
    }

    /// Counts a question. Tokens are known only afterwards, so the one that passes their cap is let finish.
    pub async fn spend_question(&self, principal: Principal) -> Result<(), EngineError> {
        if let Some(cap) = Meter::Tokens.cap(self.store.plan_of(principal).await?.as_ref()) {
            let used =
                self.store.counted(&Meter::Tokens.counter(principal), Window::present(DAY)).await?;
            if used >= cap.into() {
                return Err(Meter::Tokens.used_up());
            }
        }
        self.spend_one(principal, Meter::Questions).await
    }

    pub async fn spend_tokens(&self, principal: Principal, tokens: u64) -> Result<(), EngineError> {
        if tokens > 0 {
            let (counter, tokens) =
                (Meter::Tokens.counter(principal), tokens.try_into().unwrap_or(u32::MAX));
            self.store.count(&counter, Window::present(DAY), tokens, None).await?;
        }
        Ok(())
    }
}
