/// The types of a *move*, which is one `put` or one `get`.
///
/// A move is a list of items, each of which begins a new word of its channel. An item is a string of
/// bits, the lowest first, and consists of one or more pieces.
package pqcha_move_pkg;
  /// The words of the prefetcher's queue, which is the deepest of all movers.
  localparam int PrefetchWords = 128;

  /// A length in bits. A buffer has less than 4 GiB.
  typedef logic [34:0] length_t;

  /// A number of bits in a word or in a queue. A word has at most 512.
  typedef logic [9:0] bit_count_t;

  typedef enum logic [1:0] {
    InMemory,  // In device memory.
    InLocals,  // In the adapter's registers, which hold the variables of the steps.
    InNumber   // In the piece's own `address`, and zeros above that.
  } place_e;

  /// One line of a table of moves.
  typedef struct packed {
    place_e      place;
    logic [63:0] address;          // Of the first byte. It may be any byte of a word.
    length_t     bits;             // A piece may be empty.
    logic [5:0]  swap_mask;        // The bytes of a big-endian word less one, or 0.
    logic [7:0]  pad;              // The byte that fills the item's last word in a put.
    logic        ends_item;        // No later piece of the item has any bits.
    logic        ends_move;        // No later piece of the move has any bits.
    logic        ends_packet;      // The move's last word is the last of a packet.
    logic [7:0]  channel;
    bit_count_t  word_bits;
    logic [63:0] channel_address;  // Of the move's first word.
    logic [3:0]  address_step;
  } piece_t;

  /// Takes up to `most` of `bits` bits, and tells how many that are.
  function automatic bit_count_t at_most(length_t bits, bit_count_t most);
    return bits < length_t'(most) ? bit_count_t'(bits) : most;
  endfunction
endpackage
