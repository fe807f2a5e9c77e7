//! `pqcha synth` estimates a core's area and logic delay with Yosys. With `--route`, nextpnr also
//! places and routes it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;
use pqcha_results::Host;
use pqcha_toolflow::route::{self, DEFAULT_SEEDS, MOST_SEEDS, Part};
use pqcha_toolflow::synth::synthesise;
use pqcha_toolflow::{Event, parse_time_span};

use crate::options::force::Force;
use crate::options::parameters::ParameterArgs;
use crate::options::result::{ResultArgs, SYNTH_FILE};
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// Synthesise this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(long, value_name = "MANIFEST", default_value = "mlkem")]
    core: PathBuf,

    #[command(flatten)]
    parameters: ParameterArgs,

    #[command(flatten)]
    routing: RouteArgs,

    #[command(flatten)]
    result: ResultArgs,

    #[command(flatten)]
    force: Force,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Place and route")]
struct RouteArgs {
    /// Also place and route the core on an ECP5 with nextpnr, and give its Fmax there
    #[arg(long)]
    route: bool,

    /// Route on this ECP5: 25F, 45F or 85F, with the speed grade 6, 7 or 8
    #[arg(long, requires = "route", default_value_t)]
    part: Part,

    /// Route with this many seeds, and take the best
    #[arg(long, value_name = "N", requires = "route", default_value_t = DEFAULT_SEEDS,
          value_parser = value_parser!(u32).range(1..=i64::from(MOST_SEEDS)))]
    seeds: u32,

    /// Count the seeds from this one
    #[arg(long, value_name = "N", requires = "route", default_value_t = 1,
          value_parser = value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    first_seed: u32,

    /// Give up a seed after this time, such as 90s or 30m [default: 12h]
    #[arg(long, value_name = "TIME", requires = "route", value_parser = parse_time_span)]
    time_limit: Option<Duration>,

    /// Route this many seeds side by side [default: one on each core]
    #[arg(long, value_name = "N", requires = "route")]
    jobs: Option<NonZeroUsize>,
}

impl RouteArgs {
    /// Returns the settings of the route, if one is asked for.
    fn settings(&self) -> Option<route::Settings> {
        self.route.then(|| route::Settings {
            part: self.part,
            seeds: (self.first_seed..self.first_seed + self.seeds).collect(),
            time_limit: self.time_limit,
            jobs: self.jobs.map_or_else(Host::available_cores, usize::from),
        })
    }
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let setup = args.parameters.setup(&[args.core]);
    let manifest = setup.manifests()?.remove(0);
    let destination = args.result.open(&SYNTH_FILE, &args.force.protection(setup.input_files()))?;
    let mut provenance = manifest.provenance();

    let progress = Progress::start();
    let cancel = cancel_on_interrupt();
    let on_event = |event| match event {
        Event::Progress(step) => progress.show(&step),
        Event::Note(line) => progress.log_line(&line),
        Event::Count { done, total } => progress.count(done as u64, total as u64),
    };
    // The route comes first, so that a core which does not fit is told so soon.
    let routing = args.routing.settings();
    let route = routing.map(|settings| route::route(&manifest, &settings, &cancel, &on_event));
    let route = route.transpose()?;
    let mut result = synthesise(&manifest, &cancel, &|step| progress.show(step))?;
    progress.clear();

    provenance.add_tool("yosys", &result.tool);
    if let Some(route) = route {
        provenance.add_tool("nextpnr", &route.tool);
        result = result.with_route(route);
    }
    destination.write(&result, provenance, &result)?;
    Ok(Exit::Success)
}
