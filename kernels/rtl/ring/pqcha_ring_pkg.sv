/// The commands of the ring PE. Each works on a run of slots, and a slot holds one polynomial.
package pqcha_ring_pkg;
  localparam int Slots = 32;
  localparam int Commands = 8;
  localparam int MaxTerms = 4;

  /// The number of a slot, or a number of slots. It can be Slots itself.
  typedef logic [5:0] slot_t;

  /// What slot `to` + i becomes, for each i below `count`.
  typedef enum logic [3:0] {
    Stop,            // Nothing. The list ends here.
    Forward,         // The NTT of slot a + i.
    Inverse,         // The inverse NTT of slot a + i.
    Product,         // The sum of the products of slots a + terms i + j and b + j, over j below `terms`.
    InverseProduct,  // The inverse NTT of that sum.
    Sum,             // Slot a + i plus slot b + i.
    Difference       // Slot a + i minus slot b + i.
  } op_e;

  typedef struct packed {
    slot_t      b;
    slot_t      a;
    slot_t      to;
    slot_t      count;
    logic [3:0] terms;
    logic [3:0] op;     // An `op_e`, if the host has written a valid command.
  } command_t;

  function automatic logic multiplies(logic [3:0] op);
    return op == Product || op == InverseProduct;
  endfunction

  function automatic logic adds_or_subtracts(logic [3:0] op);
    return op == Sum || op == Difference;
  endfunction
endpackage
