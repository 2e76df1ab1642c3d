//! What a ChatGPT plan has left. It is read once, and each response then brings a part of it anew.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::messages::requests::{
    Credits, GetAccountRateLimitsResponse, RateLimits, SpendLimit, UsageWindow,
};

/// The bucket of every model that has none of its own.
const GENERAL: &str = "codex";

#[derive(Debug, Clone, Default)]
pub struct Quota {
    buckets: BTreeMap<String, RateLimits>,
    /// The backend allows no use of the plan, whatever the windows show.
    is_barred: bool,
}

/// As the page shows it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The general ones first, and the shortest first within a bucket.
    pub quota: Vec<Meter>,
    pub credits: Option<Credits>,
    pub spend_limit: Option<SpendLimit>,
    pub stop: Option<Stop>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Meter {
    #[serde(flatten)]
    pub window: UsageWindow,
    /// The name of a bucket other than the general one, and the model that draws on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bucket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// Why requests are refused although no window may show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    SpendLimit,
    Barred,
}

impl From<GetAccountRateLimitsResponse> for Quota {
    fn from(reply: GetAccountRateLimitsResponse) -> Self {
        let mut buckets = reply.rate_limits_by_limit_id.unwrap_or_default();
        buckets.entry(id_of(&reply.rate_limits)).or_insert(reply.rate_limits);
        Self { buckets, is_barred: reply.ordinary_usage_allowed == Some(false) }
    }
}

impl Quota {
    /// What `news` leaves out stays as it was.
    pub fn merge(&mut self, news: RateLimits) {
        let id = id_of(&news);
        let known = self.buckets.remove(&id).unwrap_or_else(|| news.clone());
        let merged = RateLimits {
            limit_id: known.limit_id,
            limit_name: news.limit_name.or(known.limit_name),
            normal_model_slug: news.normal_model_slug.or(known.normal_model_slug),
            primary: news.primary.or(known.primary),
            secondary: news.secondary.or(known.secondary),
            credits: news.credits.or(known.credits),
            individual_limit: news.individual_limit.or(known.individual_limit),
            spend_control_reached: news.spend_control_reached.or(known.spend_control_reached),
        };
        self.buckets.insert(id, merged);
    }

    pub fn summary(&self) -> Summary {
        let mut buckets = Vec::from_iter(&self.buckets);
        buckets.sort_by_key(|(id, _)| *id != GENERAL);
        let meters = buckets.iter().flat_map(|(id, it)| {
            [&it.primary, &it.secondary].into_iter().flatten().map(move |window| Meter {
                window: window.clone(),
                bucket: (*id != GENERAL).then(|| it.limit_name.as_ref().unwrap_or(id).clone()),
                model: it.normal_model_slug.clone().filter(|_| *id != GENERAL),
            })
        });
        let credits = buckets
            .iter()
            .find_map(|(_, it)| it.credits.clone())
            .filter(|it| it.has_credits || it.unlimited);
        let is_spent = buckets.iter().any(|(_, it)| it.spend_control_reached == Some(true));
        Summary {
            quota: meters.collect(),
            spend_limit: buckets.iter().find_map(|(_, it)| it.individual_limit.clone()),
            stop: is_spent
                .then_some(Stop::SpendLimit)
                .or((self.is_barred && credits.is_none()).then_some(Stop::Barred)),
            credits,
        }
    }
}

fn id_of(limits: &RateLimits) -> String {
    limits.limit_id.as_deref().unwrap_or(GENERAL).into()
}
