//! Properties of the layout, over charts with any names and numbers.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::drawing::Rectangle;
use super::font::Weight;
use super::style::{self, Colour, Dash, Fill, Marker, Stroke};
use super::*;

fn name() -> impl Strategy<Value = String> {
    prop_oneof!["[a-z0-9 ,]{0,24}", "[WMil _%中Жµ]{0,60}", "W{90}"]
}

/// Makes numbers of every size, some near each other, and some that no axis can show.
fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        6 => 900.0..1100.0,
        4 => (-7.0..16.0).prop_map(|exponent| 10f64.powf(exponent)),
        1 => prop::sample::select(vec![0.0, -3.0, 1e308, f64::NAN, f64::INFINITY]),
    ]
}

fn axis() -> impl Strategy<Value = Axis> {
    let unit = "operations a second";
    let makers: Vec<fn(&'static str) -> Axis> =
        vec![Axis::linear, Axis::logarithmic, Axis::doubling];
    (0..makers.len()).prop_map(move |index| makers[index](unit))
}

fn frame(title: &str) -> Frame {
    Frame { title: title.into(), sources: vec![title.repeat(3)] }
}

fn bar_chart(title: &str, panels: Vec<Axis>, rows: &[(String, String, f64, f64)]) -> Chart {
    let row = |(index, (label, note, first, second)): (usize, &(String, String, f64, f64))| {
        let parts = [(*first, Fill::BLUE), (*second, Fill::GREEN)];
        let segments =
            || if index % 3 == 0 { Segment::group(&parts) } else { Segment::stack(parts) };
        let bars = if index % 7 == 6 { 0 } else { panels.len() };
        Row { label: label.clone(), bars: (0..bars).map(|_| Bar::new(segments(), note)).collect() }
    };
    let rows = rows.iter().enumerate().map(row).collect();
    let legend = vec![(title.into(), Fill::BLUE), ("second part".into(), Fill::GREEN)];
    BarChart { frame: frame(title), legend, panels, rows }.into()
}

fn texts(drawing: &Drawing) -> Vec<&str> {
    drawing.labels.iter().map(|label| label.text.as_str()).collect()
}

#[track_caller]
fn assert_tidy(chart: &Chart) {
    for drawing in
        [Medium::Screen, Medium::Column].into_iter().flat_map(|medium| chart.draw(medium))
    {
        let page = Rectangle {
            left: 0.0,
            top: 0.0,
            right: drawing.medium.width(),
            bottom: drawing.height,
        };
        let boxes: Vec<_> =
            drawing.labels.iter().map(|label| (&label.text, label.bounds())).collect();
        for (index, (text, bounds)) in boxes.iter().enumerate() {
            assert!(page.contains(bounds), "{text} is clipped: {bounds:?} in {page:?}");
            for (other, other_bounds) in &boxes[..index] {
                assert!(!bounds.overlaps(other_bounds), "{text} overlaps {other}: {bounds:?}");
            }
        }
        for &corner in drawing.paths.iter().flat_map(|path| &path.parts).flatten() {
            assert!(page.contains(&Rectangle::around(corner, 0.0, 0.0)), "{corner:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_label_of_a_bar_chart_is_clipped_or_overlaps_another(
        title in name(),
        panels in vec(axis(), 1..6),
        rows in vec((name(), name(), number(), number()), 1..24),
    ) {
        assert_tidy(&bar_chart(&title, panels, &rows));
    }

    #[test]
    fn no_label_of_a_line_chart_is_clipped_or_overlaps_another(
        title in name(),
        (x_axis, y_axis) in (axis(), axis()),
        points in vec((name(), number(), number()), 1..14),
    ) {
        let stroke = Stroke::markers(style::BLUE, Marker::Star).joined(Dash::Solid);
        let line = |chunk: &[(String, f64, f64)]| {
            Line::new(&chunk[0].0, stroke, chunk.iter().map(|&(_, x, y)| (x, y)))
        };
        let lines = points.chunks(3).map(line).collect();
        let names = points.into_iter().map(|(name, x, y)| NamedPoint { point: (x, y), name }).collect();
        assert_tidy(&LineChart { frame: frame(&title), x_axis, y_axis, lines, names }.into());
    }
}

#[test]
fn a_text_has_the_width_that_the_fonts_tables_give() {
    // In DejaVu Sans, `W` and `i` are 2,025 and 569 of 2,048 units wide. The condensed cut has 90% of that.
    let expected = 0.9 * (2025.0 + 569.0) / 2048.0;
    let font = Weight::Regular.font();
    assert!((font.width_of('W') + font.width_of('i') - expected).abs() < 0.002);
}

#[test]
fn a_part_of_length_zero_has_no_outline_and_no_entry_in_the_legend() {
    let draw = |second: f64| {
        let rows = [("row".into(), String::new(), 5.0, second)];
        bar_chart("title", vec![Axis::linear("s")], &rows).draw(Medium::Column).remove(0)
    };
    let has_green =
        |drawing: &Drawing| drawing.paths.iter().any(|path| path.fill == Some(Fill::GREEN.colour));
    assert!(has_green(&draw(1.0)) && texts(&draw(1.0)).contains(&"second part"));
    assert!(!has_green(&draw(0.0)) && !texts(&draw(0.0)).contains(&"second part"));
}

#[test]
fn a_line_of_length_zero_has_no_entry_in_the_legend() {
    let stroke = Stroke::line(style::BLUE, Dash::Solid);
    let lines = vec![
        Line::new("long", stroke, [(1.0, 1.0), (2.0, 2.0)]),
        Line::new("short", stroke, [(1.0, 1.0), (1.0, 1.0)]),
    ];
    let axis = Axis::linear("s");
    let chart =
        LineChart { frame: frame("title"), x_axis: axis, y_axis: axis, lines, names: Vec::new() };
    let drawing = chart.draw(Medium::Screen).unwrap();
    assert!(texts(&drawing).contains(&"long") && !texts(&drawing).contains(&"short"));
}

#[test]
fn a_tall_chart_takes_several_pages_and_loses_no_row() {
    let rows: Vec<_> =
        (0..150).map(|row| (format!("row {row}"), String::new(), 1.0, 2.0)).collect();
    let pages = bar_chart("title", vec![Axis::linear("s")], &rows).draw(Medium::Column);
    // An A4 or letter page has at least 190 mm of text, which are 77 em.
    assert!(pages.len() > 1 && pages.iter().all(|page| page.height < 70.0));
    let shown: Vec<_> = pages.iter().flat_map(texts).collect();
    assert!(rows.iter().all(|(label, ..)| shown.contains(&label.as_str())));
}

#[test]
fn any_two_fills_differ_in_grey() {
    // This is the luma of ITU-R BT.601, by which printers and viewers turn colour to grey.
    let luma = |[red, green, blue]: Colour| {
        (0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue)) / 255.0
    };
    let plain = [Fill::BLUE, Fill::ORANGE, Fill::WHITE, Fill::INK];
    let fills =
        [&plain[..], &[Fill::SKY, Fill::GREEN, Fill::PURPLE, Fill::RED, Fill::GREY]].concat();
    for (index, fill) in fills.iter().enumerate() {
        for other in &fills[..index] {
            let contrast = (luma(fill.colour) - luma(other.colour)).abs();
            assert!(fill.hatching != other.hatching || contrast > 0.2, "{fill:?} and {other:?}");
        }
    }
}
