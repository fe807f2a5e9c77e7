//! Finds a place for the name of each point, where it hides no marker and no other name.

use super::drawing::{Position, Rectangle};

/// The gaps between a point and its name that are tried, the smallest first.
const GAPS: [f64; 8] = [0.0, 0.7, 1.4, 2.3, 3.5, 5.0, 7.0, 10.0];

/// The sides of a point on which its name is tried, in the order of preference. Half a step across
/// centres the name on one of its ends.
const SIDES: [(f64, f64); 12] = [
    (1.0, 0.0),
    (-1.0, 0.0),
    (0.0, -1.0),
    (0.0, 1.0),
    (1.0, -1.0),
    (1.0, 1.0),
    (-1.0, -1.0),
    (-1.0, 1.0),
    (0.6, -1.0),
    (0.6, 1.0),
    (-0.6, -1.0),
    (-0.6, 1.0),
];

/// How much farther away a name would rather stand than lie on a line, have its leader cross something, or
/// seem to belong to another marker.
const FLAW_COST: f64 = 6.0;

/// A name needs no leader if every other marker is at least this much farther from it than its own.
const CLEAR_LEAD: f64 = 0.5;

/// The most orders in which the names are tried.
const MOST_ATTEMPTS: usize = 8;

/// The step at which a line is probed for what it crosses.
const PROBE_STEP: f64 = 0.3;

/// A name that is to stand beside a point.
pub(super) struct Request {
    pub point: Position,
    /// The least distance from the point to the name.
    pub clearance: f64,
    /// The width and the height of the name.
    pub size: (f64, f64),
}

/// Where a name stands.
pub(super) struct Place {
    pub bounds: Rectangle,
    /// The line from the marker to the name, if the name does not touch it.
    pub leader: Option<[Position; 2]>,
}

/// The area of a plot, with all that is in it so far.
#[derive(Clone)]
pub(super) struct Placer {
    area: Rectangle,
    /// The markers and names, which no name may cover.
    taken: Vec<Rectangle>,
    /// The centres of the markers.
    markers: Vec<Position>,
    /// Specks along the lines and leaders, which a name covers only if it must.
    lines: Vec<Rectangle>,
}

impl Placer {
    pub fn new(area: Rectangle) -> Self {
        Self { area, taken: Vec::new(), markers: Vec::new(), lines: Vec::new() }
    }

    pub fn add_marker(&mut self, centre: Position, radius: f64) {
        self.markers.push(centre);
        self.taken.push(Rectangle::around(centre, 2.0 * radius, 2.0 * radius));
    }

    pub fn add_line(&mut self, points: &[Position]) {
        for pair in points.windows(2) {
            self.lines.extend(specks([pair[0], pair[1]]));
        }
    }

    /// Finds a place for each of `requests`, or `None` where there is no room. A name that is placed early
    /// may block a later one, so several names get to go first, and the tidiest outcome is kept.
    pub fn place_all(&self, requests: &[Request]) -> Vec<Option<Place>> {
        let attempt = |first: usize| {
            let mut placer = self.clone();
            let mut places: Vec<_> = requests.iter().map(|_| None).collect();
            let mut missing = 0;
            let mut cost = 0.0;
            for index in (first..requests.len()).chain(0..first) {
                match placer.place(&requests[index]) {
                    Some((its_cost, place)) => {
                        cost += its_cost;
                        places[index] = Some(place);
                    }
                    None => missing += 1,
                }
            }
            (missing, cost, places)
        };
        let attempts = (0..requests.len().min(MOST_ATTEMPTS)).map(attempt);
        let best = attempts.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        best.map(|(.., places)| places).unwrap_or_default()
    }

    /// Takes the best free place for one name, and returns it with its cost.
    fn place(&mut self, request: &Request) -> Option<(f64, Place)> {
        let mut best: Option<(f64, Place)> = None;
        for gap in GAPS {
            if best.as_ref().is_some_and(|(cost, _)| *cost <= gap) {
                break;
            }
            for side in SIDES {
                let place = beside(request, gap, side);
                let Some(cost) =
                    self.flaws(request.point, &place).map(|count| gap + FLAW_COST * count)
                else {
                    continue;
                };
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, place));
                }
            }
        }
        let (cost, place) = best?;
        self.taken.push(place.bounds);
        self.lines.extend(place.leader.into_iter().flat_map(specks));
        Some((cost, place))
    }

    /// Counts the ways in which `place` is untidy for the name of `point`. Returns `None` if it is not free.
    fn flaws(&self, point: Position, place: &Place) -> Option<f64> {
        let is_taken = |bounds: &Rectangle| self.taken.iter().any(|taken| taken.overlaps(bounds));
        if !self.area.contains(&place.bounds) || is_taken(&place.bounds) {
            return None;
        }
        let lies_on_line = self.lines.iter().any(|speck| speck.overlaps(&place.bounds));
        let leader_crosses =
            place.leader.into_iter().flat_map(specks).any(|speck| is_taken(&speck));
        let doubtful_distance = distance(point, place.bounds) + CLEAR_LEAD;
        let is_rival = |&marker: &Position| {
            marker != point && distance(marker, place.bounds) < doubtful_distance
        };
        let is_ambiguous = place.leader.is_none() && self.markers.iter().any(is_rival);
        let flaws = [lies_on_line, leader_crosses, is_ambiguous];
        Some(flaws.into_iter().filter(|&has_flaw| has_flaw).count() as f64)
    }
}

fn beside(request: &Request, gap: f64, (across, down): (f64, f64)) -> Place {
    let Request { point: (x, y), clearance, size: (width, height) } = *request;
    let way = clearance + gap;
    let centre = (x + across * (way + width / 2.0), y + down * (way + height / 2.0));
    let bounds = Rectangle::around(centre, width, height);
    let leader = (gap > 0.0).then(|| {
        let end = nearest((x, y), bounds);
        let skipped = clearance / (end.0 - x).hypot(end.1 - y);
        [(x + skipped * (end.0 - x), y + skipped * (end.1 - y)), end]
    });
    Place { bounds, leader }
}

/// Finds the position within `bounds` that is nearest to `(x, y)`.
fn nearest((x, y): Position, bounds: Rectangle) -> Position {
    (x.max(bounds.left).min(bounds.right), y.max(bounds.top).min(bounds.bottom))
}

fn distance(position: Position, bounds: Rectangle) -> f64 {
    let (x, y) = nearest(position, bounds);
    (x - position.0).hypot(y - position.1)
}

/// Covers a line with small squares.
fn specks([from, to]: [Position; 2]) -> impl Iterator<Item = Rectangle> {
    let count = ((to.0 - from.0).hypot(to.1 - from.1) / PROBE_STEP).ceil() as u32;
    (0..count).map(move |index| {
        let share = (f64::from(index) + 0.5) / f64::from(count);
        let centre = (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1));
        Rectangle::around(centre, 0.1, 0.1)
    })
}
