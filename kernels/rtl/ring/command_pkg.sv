/// The commands of the ring PE. Each works on a run of slots, and a slot holds one polynomial.
package command_pkg;
  localparam int Slots = 32, Commands = 8, MostTerms = 4;

  typedef logic [5:0] slot_t;  // up to Slots

  /// For each i below `count`, slot `to + i` becomes:
  typedef enum logic [3:0] {
    Stop,
    Forward,         // NTT(a + i)
    Inverse,         // NTT^-1(a + i)
    Product,         // the sum of (a + terms i + j) x (b + j) over j below `terms`, in the NTT domain
    InverseProduct,  // NTT^-1 of that sum
    Sum,             // (a + i) + (b + i)
    Difference       // (a + i) - (b + i)
  } op_e;

  typedef struct packed {
    slot_t      b;
    slot_t      a;
    slot_t      to;
    slot_t      count;
    logic [3:0] terms;
    logic [3:0] op;
  } command_t;

  function automatic logic multiplies(logic [3:0] op);
    return op == Product || op == InverseProduct;
  endfunction

  function automatic logic adds(logic [3:0] op);
    return op == Sum || op == Difference;
  endfunction
endpackage
