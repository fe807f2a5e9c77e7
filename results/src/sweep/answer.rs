//! Answers the question of a sweep, which design to build, in a sentence and for scripts.

use serde::Serialize;

use super::{Budget, Implementation, Point, Ranking, Status, SweepResult};
use crate::{Area, Figure, counted, significant};

/// What a sweep says for one board. The `open` flow has an answer for each assumed clock too.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The answer for people.
    pub sentence: String,
    /// The design that the sentence names. There is none if no point has passed.
    #[serde(flatten)]
    pub choice: Option<Choice<'a>>,
}

/// The best design, or the nearest to the budget if none is within it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The design's point.
    #[serde(skip)]
    pub point: &'a Point,
    /// TaPaSCo's name for the board.
    pub platform: &'a str,
    /// The point's name for people.
    pub design: &'a str,
    /// The clock that is assumed, or that the design was built for.
    pub mhz: u32,
    /// Whether the design is within the budget, if the sweep has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_budget: Option<bool>,
    /// The area of all PEs of the design.
    pub area: Area,
    /// The throughput, which only the `open` flow knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ops_per_s: Option<Figure>,
}

/// A point of the `tapasco` flow that has met timing, with its routed design.
type Routed<'a> = (&'a Point, &'a Implementation);

impl SweepResult {
    /// Returns the sentences of all [`answers`](Self::answers) as one text.
    pub fn answer(&self) -> String {
        let sentences: Vec<_> = self.answers().into_iter().map(|answer| answer.sentence).collect();
        sentences.join(" ")
    }

    /// Says which design to build. There is always at least one answer.
    pub fn answers(&self) -> Vec<Answer<'_>> {
        let mut answers = if self.is_projected() {
            self.rankings().iter().filter_map(|ranking| self.projected_answer(ranking)).collect()
        } else {
            self.built_answers()
        };
        if answers.is_empty() {
            let points = counted(self.points.len(), "point");
            let sentence = if self.is_projected() {
                format!("Of {points}, none has passed and fits its card.")
            } else {
                format!("Of {points}, none has met timing.")
            };
            answers.push(Answer { sentence, choice: None });
        }

        let left = self.points.iter().filter(|point| !point.standing.status.is_final()).count();
        if left > 0 {
            let points = counted(left, "point");
            for answer in &mut answers {
                answer.sentence += &format!(" That may change, with {points} still to do.");
            }
        }
        answers
    }

    fn choice<'a>(&self, point: &'a Point, mhz: u32) -> Option<Choice<'a>> {
        Some(Choice {
            point,
            platform: &point.design.platform,
            design: &point.design.design,
            mhz,
            within_budget: self.is_within_budget(point),
            area: point.area_of_pes()?,
            ops_per_s: point.projection.as_ref().map(|projection| projection.ops_per_s),
        })
    }

    fn projected_answer<'a>(&self, ranking: &Ranking<'a>) -> Option<Answer<'a>> {
        let best = ranking.recommended;
        let projection = best.projection;
        let question = format!("For {} on {}", projection.workload(), best.point.design.platform);
        let instances = counted(best.count as usize, "instance");
        let design = format!("{instances} of {}", projection.setting);
        let calling = match best.point.design.batch {
            Some(batch) if batch > 1 => format!("in batches of {batch}"),
            _ => "without batches".into(),
        };
        let rate = format!(
            "{} operations a second at an assumed {} MHz ({})",
            significant(best.ops_per_s()),
            projection.mhz,
            projection.ops_per_s.source
        );
        let area = self.describe_area(&best.area());

        let sentence = match ranking.budget {
            None => format!("{question}, build {design} and call {calling}: {rate}, in {area}."),
            Some(budget) if ranking.meets_budget() => format!(
                "{question} within {budget}, build {design} and call {calling}: {rate}, in {area}."
            ),
            Some(budget) => format!(
                "{question}, no design is within {budget}. The nearest is {design}, which takes \
                 {area} and, called {calling}, gives {rate}."
            ),
        };
        Some(Answer { sentence, choice: Some(self.choice(best.point, projection.mhz)?) })
    }

    /// Gives one answer for each board on which a design has met timing.
    fn built_answers(&self) -> Vec<Answer<'_>> {
        let mut platforms: Vec<&str> = Vec::new();
        for point in &self.points {
            if !platforms.contains(&point.design.platform.as_str()) {
                platforms.push(&point.design.platform);
            }
        }
        platforms.into_iter().filter_map(|platform| self.built_answer(platform)).collect()
    }

    fn built_answer(&self, platform: &str) -> Option<Answer<'_>> {
        let points = self.points.iter().filter(|point| point.design.platform == platform);
        let designs = counted(points.clone().count(), "design");
        let routed: Vec<Routed<'_>> = points.clone().filter_map(routed_if_sound).collect();
        let mut sentence = format!("Of {designs}, {} met timing on {platform}", routed.len());
        if points.clone().any(is_wrong_on_card) {
            sentence += " and gave no wrong answer there";
        }

        let (point, built) = match &self.budget {
            None => {
                sentence += "; the highest clock is that of";
                best_by(&routed, clock)?
            }
            Some(budget) => {
                let (words, best) = best_within(&routed, budget)?;
                sentence += &words;
                best
            }
        };
        let area = self.describe_area(&built.area);
        sentence += &format!(" {}, at {} MHz in {area}.", point.design.design, built.mhz);
        Some(Answer { sentence, choice: Some(self.choice(point, built.mhz)?) })
    }

    /// Words the LUTs of `area` and its other resources that the budget limits, with their source.
    fn describe_area(&self, area: &Area) -> String {
        format!("{} ({})", self.budget.unwrap_or_default().describe_use(area), area.lut.source)
    }
}

fn is_wrong_on_card(point: &Point) -> bool {
    point.card.as_ref().is_some_and(|test| test.standing.status == Status::Wrong)
}

/// Returns the routed design of a point that has met timing, unless it is wrong on the card.
fn routed_if_sound(point: &Point) -> Option<Routed<'_>> {
    let is_sound = point.standing.status == Status::Ok && !is_wrong_on_card(point);
    Some((point, point.built.as_ref().filter(|_| is_sound)?))
}

/// Picks the best of `routed` within `budget`, or else the nearest. It comes with the words that lead to
/// its name.
fn best_within<'a>(routed: &[Routed<'a>], budget: &Budget) -> Option<(String, Routed<'a>)> {
    let mut within = routed.to_vec();
    within.retain(|(_, built)| budget.holds(&built.area));
    let Some(&(first, _)) = within.first() else {
        let nearest = best_by(routed, |(_, built)| -budget.excess(&built.area))?;
        return Some((format!(", but none is within {budget}. The nearest is"), nearest));
    };

    let verb = if within.len() == 1 { "is" } else { "are" };
    let words = format!(", and {} of those {verb} within {budget}", within.len());
    // The flow knows no throughput. Among copies of one composition, it grows with count and clock.
    if within.iter().all(|(point, _)| is_same_composition(point, first)) {
        let best = best_by(&within, |routed| instance_count(routed.0) * clock(routed))?;
        return Some((format!("{words}; by instances times clock, the best is"), best));
    }
    Some((format!("{words}; the highest clock is that of"), best_by(&within, clock)?))
}

/// Picks the design with the highest `merit`. Among equals it picks the fewest LUTs, and then the first.
fn best_by<'a>(routed: &[Routed<'a>], merit: impl Fn(Routed<'a>) -> f64) -> Option<Routed<'a>> {
    routed.iter().copied().min_by(|&a, &b| {
        merit(b).total_cmp(&merit(a)).then(a.1.area.lut.value.total_cmp(&b.1.area.lut.value))
    })
}

fn clock((_, built): Routed<'_>) -> f64 {
    f64::from(built.mhz)
}

fn instance_count(point: &Point) -> f64 {
    point.design.pes.iter().map(|pe| f64::from(pe.count)).sum()
}

/// Tells whether both have the same PEs in the same proportions.
fn is_same_composition(point: &Point, other: &Point) -> bool {
    let mut pairs = point.design.pes.iter().zip(&other.design.pes);
    point.design.pes.len() == other.design.pes.len()
        && pairs.all(|(pe, its)| {
            let share = f64::from(pe.count) * instance_count(other);
            pe.name == its.name && share == f64::from(its.count) * instance_count(point)
        })
}
