/* The return values of the PEs. */
#ifndef PQCHA_STATUS_H
#define PQCHA_STATUS_H

#define PE_DONE              0
#define PE_REFUSED_SIGNATURE (-1)
#define PE_REFUSED_TAG       (-1)
#define PE_REFUSED_KEY       (-2)
#define PE_LOOP_BOUND        (-3)
#define PE_BAD_ARGUMENT      (-4)

#endif
