# Stands in for Vitis HLS under tclsh. It prints each command that vitis.tcl gives, and runs C
# simulation with the host's compiler. The last argument is the script, as for the real tools.

# These commands only print themselves.
foreach command {
    open_project open_solution set_part create_clock set_directive_interface config_interface
    config_compile
} {
    proc $command args "puts \"$command \[join \$args\]\""
}

proc set_top {name} {
    set ::top $name
}

# Compiles the files in its last argument, which is a list, as it is for Vitis. A file without
# -cflags is data, and is copied to the folder in which the testbench runs.
proc add_files {args} {
    set cflags_index [lsearch $args -cflags]
    file mkdir csim
    foreach path [lindex $args end] {
        if {$cflags_index < 0} {
            file copy -force $path csim
            continue
        }
        set flags [lindex $args $cflags_index+1]
        if {"-tb" ni $args} {
            puts "design [file tail $path] $flags"
        }
        set object csim/[file tail $path].o
        exec cc {*}$flags -c $path -o $object
        lappend ::objects $object
    }
}

proc csim_design {option arguments} {
    puts "csim_design $option $arguments"
    exec cc {*}$::objects -o csim/bench
    cd csim
    exec ./bench {*}$arguments >@stdout 2>@stderr
    cd ..
}

proc csynth_design {} {
    puts csynth_design
    if {[info exists ::env(SYNTHESIS_WRITES_NOTHING)]} {
        return
    }
    file mkdir project/solution/syn/report
    close [open project/solution/syn/report/${::top}_csynth.rpt w]
}

puts "arguments [join [lrange $argv 0 end-1]]"
source [lindex $argv end]
