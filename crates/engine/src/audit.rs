//! Writes the audit log: ids and our own codes, never a person's name or any text.

use std::time::Duration;

use lazaret_store::{AuditEvent, AuditKind, Operator, Principal, RequestId};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::answer::{Answer, Step};
use crate::{Engine, EngineError};

impl Engine {
    pub fn audit_event(
        &self,
        request: RequestId,
        actor: Option<Principal>,
        kind: AuditKind,
        detail: Value,
    ) -> AuditEvent {
        AuditEvent::new(request, actor, kind, self.policy_version(), detail)
    }

    /// What has happened is not undone because it could not be logged, so a failure is only reported.
    pub async fn audit(
        &self,
        request: RequestId,
        actor: Option<Principal>,
        kind: AuditKind,
        detail: Value,
    ) {
        if let Err(error) = self.store.record(&self.audit_event(request, actor, kind, detail)).await
        {
            tracing::error!(cause = %error, %request, ?kind, "an audit event was lost");
        }
    }

    pub(crate) async fn audit_answer(
        &self,
        request: RequestId,
        principal: Principal,
        answer: &Answer,
    ) -> Result<(), EngineError> {
        let days = self.controls().keep_prompts_days;
        if days > 0 && !answer.trace.steps.is_empty() {
            let trace = json!(answer.trace).to_string().into();
            let sealed = self.seal(&purpose(request), &trace).await?;
            let origins =
                answer.trace.sources.iter().flat_map(|it| it.source.0.origins()).copied().collect();
            let lifetime = Duration::from_hours(u64::from(days) * 24);
            self.store.keep_prompts(principal, request, sealed, &origins, lifetime).await?;
        }
        let trace = answer.trace.clone().without_text();
        for step in &trace.steps {
            if let Step::Proposal { part, tool, refusal: Some(refusal), .. } = step {
                let detail = json!({"part": part, "tool": tool, "refusal": refusal});
                self.audit(request, Some(principal), AuditKind::ProposalBlocked, detail).await;
            }
        }
        let detail = json!({
            "kind": answer.kind,
            "abstained": answer.abstained,
            "cited": Vec::from_iter(answer.citations.iter().map(|citation| &citation.revision)),
            "notices": Vec::from_iter(std::collections::BTreeSet::from_iter(answer.notices.iter().map(|it| it.kind))),
            "tokens": answer.tokens,
            "trace": trace,
        });
        self.audit(request, Some(principal), AuditKind::Answered, detail).await;
        Ok(())
    }

    /// The whole trace of the request `about`. Reading it is an event of the request `reading`.
    pub async fn kept_prompts(
        &self,
        operator: Operator,
        reading: RequestId,
        about: RequestId,
    ) -> Result<Value, EngineError> {
        let event = self.audit_event(
            reading,
            Some(operator.principal()),
            AuditKind::PromptsRead,
            json!({"of": about}),
        );
        let sealed = self.store.kept_prompts(operator, about, &event).await?;
        serde_json::from_str(self.unseal(&purpose(about), &sealed)?.expose_secret())
            .map_err(|_| EngineError::Internal)
    }
}

fn purpose(request: RequestId) -> String {
    format!("prompts {request}")
}
