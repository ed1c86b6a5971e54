use crate::limits::{Tier, FREE};
use rand::random;

const LABEL: &str = "fee";

pub struct Payout { parts: Vec<u64> }

impl Payout {
    const FLOOR: u64 = 0xff;

    /// The fee in cents.
    #[must_use]
    pub fn fee(&self, tier: Option<Tier>) -> Fee {
        let cents: u64 = self.parts.iter().map(|part| part * 2).sum();
        let cents = cents.saturating_sub(FREE);
        let rate = match tier {
            Some(Tier::Gold) | None => return Fee::none(),
            Some(_) => shop_rates::PERCENT,
        };
        log::info!("{LABEL} at {rate}: {}", min(cents, Self::FLOOR));
        Fee { cents, id: random(), rates: (rate,) }
    }
}
