//! Which images a thread holds, and fetching their bytes from DSH.

use std::collections::VecDeque;

use super::item::{Item, Part};
use crate::error::Result;
use crate::wire::call::Call;

/// Image bytes in one thread. In base64 they stay under the API's 50 MB for a request.
pub const BUDGET: u64 = 32 << 20;

const OVER_BUDGET: &str = "[An image is left out here, to keep the request within its size limit.]";
const UNREADABLE: &str = "[An image is left out here: it could not be read.]";
pub const NOT_ACCEPTED: &str = "[An image is left out here: this model takes no images.]";

/// Replaces the oldest images by a note until `items` fit beside the `held` bytes of a thread.
/// Returns the new total, or `None` if images that the thread already holds would have to go.
///
/// Each overflow frees half the budget, so that the next images do not each cost a rebuild.
pub fn fit_budget(items: &mut [Item], held: u64) -> Option<u64> {
    let mut kept: VecDeque<(&mut Part, u64)> = VecDeque::new();
    let mut total = held;
    for item in items {
        let mut older = kept.len();
        for part in item.parts_mut() {
            let Part::Unloaded(attachment) = part else { continue };
            match attachment.bytes() {
                bytes @ ..=BUDGET => {
                    total += bytes;
                    kept.push_back((part, bytes));
                }
                _ => *part = note(OVER_BUDGET),
            }
        }
        if total <= BUDGET {
            continue;
        }
        if held > 0 {
            return None;
        }
        while total > BUDGET || (older > 0 && total > BUDGET / 2) {
            let (part, bytes) = kept.pop_front()?;
            *part = note(OVER_BUDGET);
            total -= bytes;
            older = older.saturating_sub(1);
        }
    }
    Some(total)
}

pub async fn load(item: &mut Item, call: &Call) -> Result<()> {
    for part in item.parts_mut() {
        if let Part::Unloaded(attachment) = part {
            let url: Option<String> = call.ask("image", &attachment).await?;
            *part =
                url.map_or_else(|| note(UNREADABLE), |image_url| Part::InputImage { image_url });
        }
    }
    Ok(())
}

fn note(text: &str) -> Part {
    Part::InputText { text: text.into() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::wire::request::Attachment;

    fn images(mebibytes: &[u64]) -> Vec<Item> {
        let image = |size: &u64| Item::FunctionCallOutput {
            call_id: String::new(),
            output: vec![Part::Unloaded(Attachment(json!({"bytes": size << 20})))],
        };
        mebibytes.iter().map(image).collect()
    }

    fn kept(items: &mut [Item]) -> Vec<bool> {
        items.iter_mut().map(|item| matches!(item.parts_mut(), [Part::Unloaded(_)])).collect()
    }

    #[test]
    fn the_newest_images_stay_and_an_overflow_makes_room_for_more() {
        let mut items = images(&[8, 8, 8, 8, 8, 8]);
        assert_eq!(fit_budget(&mut items, 0), Some(24 << 20));
        assert_eq!(kept(&mut items), [false, false, false, true, true, true]);
        let mut items = images(&[20, 20, 40]);
        assert_eq!(fit_budget(&mut items, 0), Some(20 << 20));
        assert_eq!(kept(&mut items), [false, true, false]);
    }

    #[test]
    fn a_live_thread_cannot_give_up_images() {
        assert_eq!(fit_budget(&mut images(&[8]), 24 << 20), Some(BUDGET));
        assert_eq!(fit_budget(&mut images(&[9]), 24 << 20), None);
    }
}
