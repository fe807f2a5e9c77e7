//! The clock that HLS schedules a kernel for. The stand-in reports the last one that it was given.

use serde_json::{Value, json};

use super::lab::{Lab, Toolflow, on_every_toolflow};
use crate::json::column;

on_every_toolflow!([
    each_point_gets_hls_for_its_own_clock,
    a_kernels_own_directives_have_the_last_word,
    tapasco_alone_schedules_for_the_clock_of_the_job_files,
]);

/// Runs a sweep with `keys`, and returns the clock period that HLS was given for each point.
fn target_periods(lab: &Lab, keys: &str) -> Value {
    lab.sandbox.write("s.toml", format!("platforms = ['vc709']\n{keys}"));
    column(&lab.sweep("--json").exits(0).json(), "/hls/0/target_period_ns")
}

fn each_point_gets_hls_for_its_own_clock(toolflow: &Toolflow) {
    let lab = Lab::new(toolflow);
    let periods = |keys| target_periods(&lab, &format!("compositions = ['kyber2_enc']\n{keys}"));
    assert_eq!(periods("clocks = [100, 150]"), json!([10.0, 6.667]));
    assert_eq!(periods("clocks = { min = 100, max = 200 }"), json!([5.0]));
    assert_eq!(periods("clocks = [100, 150]\nhls_mhz = 125"), json!([8.0, 8.0]));
    assert_eq!(periods("clocks = [100]\nhls_mhz = 500"), json!([2.0]));
}

fn a_kernels_own_directives_have_the_last_word(toolflow: &Toolflow) {
    let lab = Lab::new(toolflow);
    let kernel = json!({
        "Name": "mine", "Id": 9, "Version": "1.0", "TopFunction": "mine", "Files": ["mine.c"],
        "Arguments": [], "OtherDirectives": "mine.tcl",
    });
    lab.sandbox.write("mine/kernel.json", kernel.to_string());
    lab.sandbox.write("mine/mine.c", "int mine(void) { return 0; }");
    lab.sandbox.write("mine/mine.tcl", "source [file dirname [info script]]/more.tcl");
    let keys = "kernels = ['mine']\ncompositions = ['mine']\nclocks = [100]";
    lab.sandbox.write("mine/more.tcl", "set unrelated 1");
    assert_eq!(target_periods(&lab, keys), json!([10.0]));
    lab.sandbox.write("mine/more.tcl", "set mine 7\ncreate_clock -period $mine");
    assert_eq!(target_periods(&lab, keys), json!([7.0]));
}

fn tapasco_alone_schedules_for_the_clock_of_the_job_files(toolflow: &Toolflow) {
    let lab = Lab::new(toolflow);
    lab.sandbox.run("export .").exits(0);
    let period = |kernel: &str, platform: &str, variables: &[(&str, &str)]| {
        let arguments = format!("--hlsTimeOut 600 hls {kernel} -a axi4mm -p {platform}");
        lab.tapasco(&arguments, variables).exits(0);
        let reports = format!("core/{kernel}/axi4mm/{platform}/hls/axi4mm/solution/syn/report");
        let report = lab.sandbox.read(&format!("{reports}/{kernel}_csynth.xml"));
        let (_, rest) = report.split_once("<TargetClockPeriod>").unwrap();
        let (period, _) = rest.split_once('<').unwrap();
        period.parse::<f64>().unwrap()
    };
    for platform in ["vc709", "AU280"] {
        let jobs = lab.sandbox.read_json(&format!("jobs/{platform}/each-pe.json"));
        let expected = 1000.0 / jobs[0]["Design Frequency"].as_f64().unwrap();
        assert!((period("kyber2_enc", platform, &[]) - expected).abs() < 0.001);
    }
    assert_eq!(period("kyber2_dec", "vc709", &[("PQCHA_HLS_MHZ", "125")]), 8.0);
}
