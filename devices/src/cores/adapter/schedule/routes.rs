//! Works out the items of a `put` or a `get`, and the way that its words take.

use pqcha_runtime::spec::ByteOrder;

use super::pieces::{Item, Route, Source};
use super::planner::Planner;
use super::simplify::constant;
use crate::cores::manifest::steps::{self, Expression, Move, NUMBER_BYTES, Operator, Place, Span};
use crate::ports::{Addressing, Direction};

const MOST_FILLED_ADDRESS_BITS: u32 = 48;

impl Planner<'_> {
    /// Returns the route and the items of `written`. All their values are kept and checked.
    pub fn operands_of(
        &mut self,
        condition: &Expression,
        written: &Move,
        direction: Direction,
    ) -> Result<(Route, Vec<Item>), String> {
        let (spec, wiring) = &self.subject.channels[written.channel];
        let mut items = Vec::new();
        for item in &written.items {
            if direction == Direction::Read
                && matches!(item, steps::Item::Bytes(spans) if spans.len() > 1)
            {
                return Err(
                    "in an adapter, each item of a `get` goes to one place, with no `++`".into()
                );
            }
            items.push(self.item_of(condition, item, written, wiring.word_bits)?);
        }

        let addressing = spec.kind.addressing;
        let word_size =
            if addressing == Addressing::Bytes { u64::from(wiring.word_bits / 8) } else { 1 };
        let moves_on = addressing != Addressing::None && !written.is_fixed;
        let route = Route {
            channel: written.channel,
            word_bits: wiring.word_bits,
            address: self.kept(condition, &written.address)?,
            address_step: if moves_on { word_size } else { 0 },
            ends_packet: written.ends_packet,
        };
        let words_of_ram = spec.options.get("words").map(|&words| u64::from(words));
        // No buffer is long enough to fill more address bits than this.
        let end =
            (wiring.address_bits <= MOST_FILLED_ADDRESS_BITS).then(|| 1 << wiring.address_bits);
        if let Some(end) = end.into_iter().chain(words_of_ram).min() {
            self.fail_if(
                condition,
                route.reaches_beyond(&items, end),
                "the words reach beyond the channel's addresses",
            )?;
        }
        if word_size > 1 {
            let misalignment = route.address.clone().join(Operator::BitAnd, word_size - 1);
            self.fail_if(
                condition,
                misalignment,
                &format!("the address is no multiple of {word_size}"),
            )?;
        }
        Ok((route, items))
    }

    fn item_of(
        &mut self,
        condition: &Expression,
        item: &steps::Item,
        written: &Move,
        word_bits: u32,
    ) -> Result<Item, String> {
        Ok(match item {
            steps::Item::Bytes(spans) => Item {
                swap_mask: swap_mask(written.order, word_bits, spans)?,
                pad: written.pad,
                sources: self
                    .kept_spans(condition, spans)?
                    .into_iter()
                    .map(Source::Bytes)
                    .collect(),
            },
            steps::Item::Number { value, bytes } => {
                let bits = bytes.map_or(word_bits, |bytes| 8 * bytes as u32);
                let value = self.kept(condition, value)?;
                self.check_fits(condition, &value, bits, "its place in the channel")?;
                Item::plain(vec![Source::Number { value, bits }])
            }
            steps::Item::Word(name) => {
                let variable = Span::first(Place::Variable(name.clone()), NUMBER_BYTES);
                Item::plain(vec![Source::Word(variable)])
            }
        })
    }
}

/// Returns the mask with which `pqcha_lane_swapper.sv` puts a word of the item `spans` into `order`.
fn swap_mask(order: ByteOrder, word_bits: u32, spans: &[Span]) -> Result<u8, String> {
    let group_bytes = match order {
        ByteOrder::Big(bytes) => bytes.get().into(),
        ByteOrder::Reversed => constant(&Span::total_length(spans))
            .filter(|bytes| bytes.is_power_of_two())
            .ok_or("on a channel, an adapter can reverse only a fixed number of bytes that is a power of two")?,
        _ => 1,
    };
    if group_bytes > 1 && !u64::from(word_bits).is_multiple_of(group_bytes.saturating_mul(8)) {
        return Err(format!(
            "an adapter can reverse bytes only within a word, which here has {word_bits} bits"
        ));
    }
    Ok((group_bytes - 1) as u8)
}
