# The settings of Vitis HLS for pqcha's kernels. Each kernel.json names this file as its
# OtherDirectives, which run after the clock has been set and before synthesis.
#
# TaPaSCo pastes this text in as the replacement of a regular expression. So it must have no dollar
# sign and no backslash, and reads its variables with the command set.

# TaPaSCo schedules every kernel for 2 ns, whatever clock the design gets later. pqcha's own commands
# have set the clock that they were asked for, and say so with pqcha_has_set_clock. Under TaPaSCo
# alone, the clock is PQCHA_HLS_MHZ from the environment, or else that of the platform's job files.
if {![info exists ::pqcha_has_set_clock]} {
    # TaPaSCo runs HLS in the folder core/KERNEL/ARCHITECTURE/PLATFORM/hls.
    set pqcha_platform [file tail [file dirname [pwd]]]
    if {[info exists ::env(PQCHA_HLS_MHZ)]} {
        set pqcha_mhz [set ::env(PQCHA_HLS_MHZ)]
    } elseif {[set pqcha_platform] eq "AU280"} {
        set pqcha_mhz 250
    } else {
        set pqcha_mhz 150
    }
    create_clock -period [format %.3f [expr {1000.0 / [set pqcha_mhz]}]]
}

# The sources mark each loop that is to be pipelined. Left to itself, Vitis also pipelines outer
# loops, and unrolls all that they call. A release that lacks this setting does not do that.
catch { config_compile -pipeline_loops 0 }
