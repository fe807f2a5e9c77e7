/// The types that all PEs share: statuses, batches, and positions in a schedule.
package pqcha_pe_pkg;
  /// The return value of a job, or the status of one operation of a batch. The host sees it sign-extended.
  typedef enum logic signed [3:0] {
    StatusDone             = 4'sd0,
    StatusRefusedSignature = -4'sd1,
    StatusRefusedKey       = -4'sd2,
    StatusLoopBound        = -4'sd3,
    StatusBadArgument      = -4'sd4,
    StatusBusError         = -4'sd5
  } status_e;

  /// The operations that one start stands for.
  typedef struct packed {
    logic        same_key;  // All operations use the first one's key.
    logic [15:0] count;
  } batch_t;

  /// Where a unit stands in its schedule.
  typedef struct packed {
    logic [3:0] line;
    logic [3:0] iteration;  // How often this line has been taken before.
    logic       new_key;    // This operation brings a key of its own.
    logic       drops_key;  // The next operation does not use this one's key.
    logic       is_first;   // This is the first operation of its batch.
    logic       is_last;
    logic       is_even;    // This is the second operation, or the fourth, and so on.
  } position_t;

  /// How often a line of a schedule is taken. A line that is taken no times is skipped.
  typedef struct packed {
    logic       is_last;  // This line ends the operation.
    logic [4:0] times;    // At most 16.
  } repeat_t;
endpackage
