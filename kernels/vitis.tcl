# Runs C simulation and synthesis of one PE, inside Vitis HLS.
#
# vitis.sh starts this in a folder that holds vectors.rsp, with these variables in the environment:
#   PQCHA_KERNEL  the path of the PE's kernel.json
#   PQCHA_PART    the FPGA
#   PQCHA_MHZ     the clock
#   PQCHA_HEDGED  --hedged if the file's signatures are hedged, and otherwise empty

# Returns the string `key` of a kernel.json. Vitis has no JSON package, but regular expressions are
# enough, because these files have no escapes and no nested lists.
proc json_string {json key} {
    if {![regexp [format {"%s": *"([^"]*)"} $key] $json -> text]} {
        error "kernel.json has no string $key"
    }
    return $text
}

# Returns the strings in the list `key` of a kernel.json. Of an object in the list, it returns the
# values and leaves out the keys.
proc json_strings {json key} {
    if {![regexp [format {"%s": *\[([^\]]*)} $key] $json -> body]} {
        error "kernel.json has no list $key"
    }
    set strings {}
    foreach {-> text colon} [regexp -all -inline {"([^"]*)"(:?)} $body] {
        # A string before a colon is a key.
        if {$colon eq ""} {
            lappend strings $text
        }
    }
    return $strings
}

# Adds the files in the list `files_key` to the project, with the flags in the list `flags_key`.
# Further arguments go to add_files.
proc add_sources {json folder files_key flags_key args} {
    set flags [join [json_strings $json $flags_key]]
    foreach name [json_strings $json $files_key] {
        set path [file normalize [file join $folder $name]]
        # add_files takes a list, and the path may have spaces.
        add_files {*}$args -cflags $flags [list $path]
    }
}

# Gives the PE the interface that TaPaSCo would give it. TaPaSCo also packs each buffer, which is left
# out here because it matters only for structs.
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

# Writes the verdict of C simulation to the file that vitis.sh reads.
proc record_simulation {path verdict} {
    set channel [open $path w]
    puts $channel $verdict
    close $channel
}

proc simulate_and_synthesise {kernel part mhz hedged} {
    set channel [open $kernel]
    set json [read $channel]
    close $channel
    set folder [file dirname $kernel]
    set top [json_string $json TopFunction]
    set verdict_file [file normalize simulated]

    open_project -reset project
    set_top $top
    add_sources $json $folder Files CompilerFlags
    add_sources $json $folder TestbenchFiles TestbenchCompilerFlags -tb
    add_files -tb vectors.rsp
    open_solution -reset solution
    set_part $part
    set period_ns [expr {1000.0 / $mhz}]
    create_clock -period [format %.3f $period_ns]
    add_interface $json $top

    # The PE's directives run at the global level. This variable tells them to keep our clock.
    set ::pqcha_has_set_clock 1
    set directives [file join $folder [json_string $json OtherDirectives]]
    uplevel #0 [list source $directives]

    # The verdict stays "failed" if csim_design raises an error.
    record_simulation $verdict_file failed
    csim_design -argv [string trim "$hedged vectors.rsp"]
    record_simulation $verdict_file passed
    csynth_design
}

if {[catch {
    simulate_and_synthesise $env(PQCHA_KERNEL) $env(PQCHA_PART) $env(PQCHA_MHZ) $env(PQCHA_HEDGED)
} message]} {
    puts stderr "error: $message"
    exit 1
}
exit 0
