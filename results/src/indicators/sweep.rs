//! What a comparison shows of a sweep: each point beside the point of the same name.

use super::{Better, Comparable, Indicators, Repeatability, in_microseconds};
use crate::Figure;
use crate::sweep::{Point, Standing, Status, SweepResult};

impl Comparable for SweepResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        for choice in self.answers().into_iter().filter_map(|answer| answer.choice) {
            let mut subject = format!("the best on {}", choice.platform);
            if self.is_projected() {
                subject += &format!(" at {} MHz", choice.mhz);
            }
            match choice.within_budget {
                Some(false) => found.judge(&subject, "none within the budget", false),
                _ => found.judge(&subject, choice.design, true),
            }
        }
        for point in &self.points {
            let name = name_of(point);
            add_standing(&name, &point.standing, &mut found);
            if let Some(built) = &point.built {
                let clock = Figure::single(f64::from(built.mhz), built.wns_ns.source);
                found.exact(&name, "clock, MHz", clock, Better::Higher);
                found.area(&name, &built.area);
            }
            if let Some(projection) = &point.projection {
                let call = format!("{name}, {}", projection.workload());
                found.exact(&call, "cycles", projection.cycles, Better::Lower);
                found.projected_rate(&call, projection.ops_per_s);
                found.area(&name, &projection.area);
                found.exact(&name, "logic delay, ns", projection.logic_delay_ns, Better::Lower);
            }
            add_card_test(&name, point, &mut found);
        }
        for setting in self.settings() {
            if let Some(clock) = &setting.routed {
                found.routed_clock(&setting.setting, &clock.part, clock.fmax_mhz);
                found.condition("number of seeds", clock.seeds);
            }
        }
        found
    }
}

fn name_of(point: &Point) -> String {
    let design = &point.design;
    format!("{}, {} at {} MHz", design.design, design.platform, design.clock)
}

fn add_standing(subject: &str, standing: &Standing, found: &mut Indicators) {
    let status = standing.status;
    if status.is_final() {
        found.judge(subject, status.to_string(), status == Status::Ok);
    } else {
        found.state(subject, status.to_string());
    }
}

fn add_card_test(name: &str, point: &Point, found: &mut Indicators) {
    let Some(test) = &point.card else { return };
    add_standing(&format!("{name}, on the card"), &test.standing, found);
    for times in test.trial.iter().flat_map(|trial| &trial.times) {
        let call = format!("{name}, {} {}", times.scheme, times.op);
        let noisy = Repeatability::Noisy { yardstick_ns: None };
        found.add(&call, "time, us", in_microseconds(times.total_ns), Better::Lower, noisy);
    }
}
