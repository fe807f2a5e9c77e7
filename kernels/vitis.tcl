# C simulation and synthesis of one PE. vitis.sh runs this in a folder that holds vectors.rsp, with
# PQCHA_KERNEL (a kernel.json), PQCHA_PART, PQCHA_MHZ and PQCHA_HEDGED in the environment.

# The strings in the list `key` of a kernel.json, without the keys of any objects there. Vitis has
# no JSON package, and these files have no escapes and no nested lists.
proc json_strings {json key} {
    if {![regexp "\"$key\": *\\\[(\[^\\\]\]*)" $json -> body]} {
        error "kernel.json has no list $key"
    }
    set strings {}
    foreach {-> text colon} [regexp -all -inline {"([^"]*)"(:?)} $body] {
        if {$colon eq ""} {
            lappend strings $text
        }
    }
    return $strings
}

proc add_sources {json folder files_key flags_key args} {
    set flags [join [json_strings $json $flags_key]]
    foreach name [json_strings $json $files_key] {
        add_files {*}$args -cflags $flags [list [file normalize [file join $folder $name]]]
    }
}

# The interface that TaPaSCo asks for. It also packs each buffer, which matters only to structs.
proc add_interface {json top} {
    set_directive_interface -mode s_axilite $top
    set offset 0x20
    foreach {name passing} [json_strings $json Arguments] {
        if {$passing eq "by reference"} {
            set_directive_interface -mode m_axi -bundle maxi_$name -offset slave $top $name
        }
        set_directive_interface -mode s_axilite -offset [format 0x%x $offset] $top $name
        incr offset 0x10
    }
    config_interface -m_axi_addr64
}

# Leaves the verdict where vitis.sh looks for it.
proc record_simulation {path verdict} {
    set channel [open $path w]
    puts $channel $verdict
    close $channel
}

proc simulate_and_synthesise {kernel part mhz hedged} {
    set channel [open $kernel]
    set json [read $channel]
    close $channel
    regexp {"TopFunction": *"([^"]*)"} $json -> top
    set verdict [file normalize simulated]

    open_project -reset project
    set_top $top
    add_sources $json [file dirname $kernel] Files CompilerFlags
    add_sources $json [file dirname $kernel] TestbenchFiles TestbenchCompilerFlags -tb
    add_files -tb vectors.rsp
    open_solution -reset solution
    set_part $part
    create_clock -period [format %.3f [expr {1000.0 / $mhz}]]
    add_interface $json $top
    set ::pqcha_has_set_clock 1
    regexp {"OtherDirectives": *"([^"]*)"} $json -> directives
    uplevel #0 [list source [file join [file dirname $kernel] $directives]]

    record_simulation $verdict failed
    csim_design -argv [string trim "$hedged vectors.rsp"]
    record_simulation $verdict passed
    csynth_design
}

if {[catch {
    simulate_and_synthesise $env(PQCHA_KERNEL) $env(PQCHA_PART) $env(PQCHA_MHZ) $env(PQCHA_HEDGED)
} message]} {
    puts stderr "error: $message"
    exit 1
}
exit 0
