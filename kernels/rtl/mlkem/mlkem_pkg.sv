/// A job, and the kinds of step that the units of the ML-KEM core take.
package mlkem_pkg;
  typedef logic [63:0] word_t;

  typedef enum logic [1:0] {Keygen, Encaps, Decaps} op_e;

  /// Steady from the start to the interrupt.
  typedef struct packed {
    op_e         op;
    logic        round3;
    logic [2:0]  k;
    logic        same_key;
    logic [15:0] count;
  } job_t;

  /// Where a unit stands in its schedule.
  typedef struct packed {
    logic [3:0] line;
    logic [3:0] turn;       // of a line that is repeated
    logic       new_key;    // this operation brings its key
    logic       drops_key;  // the next one does not share it
  } place_t;

  /// What a schedule says of a line, beside its step. A line that is taken no times is passed over.
  typedef struct packed {
    logic       is_last;
    logic [4:0] times;
  } repeat_t;

  // The fetcher reads a part of an input, and hands it to one unit or several.
  typedef enum logic {FromKey, FromData} input_e;
  typedef enum logic [2:0] {ToHasher = 1, ToDecoder = 2, ToComparison = 4} reader_e;
  typedef struct packed {
    input_e     buffer;
    logic [8:0] offset;   // in words
    logic [7:0] words;    // with none, the buffer moves on by `offset`, to the next operation
    logic [2:0] readers;
  } fetch_t;

  // A hasher runs one function of FIPS 203, section 4.1, or copies 32 bytes.
  typedef enum logic [2:0] {Copy, H, G, J, Xof} function_e;
  typedef enum logic [3:0] {
    Rho, Sigma, M, KeyHash, K, Z, Spare, Nowhere,  // registers of 32 bytes
    Fetched, Encoded,
    Chosen                                         // K, or what stands for it after a wrong ciphertext
  } value_e;
  typedef enum logic [4:0] {
    ToStorer = 1, ToNoise = 2, ToMessage = 4, ToMatrix = 8, ToKeyCheck = 16
  } taker_e;
  typedef struct packed {
    function_e   fn;
    value_e      first;
    value_e      second;
    logic [7:0]  words;    // of an input that is a stream
    logic [23:0] tail;     // up to two more bytes, and then the suffix of FIPS 202
    logic [4:0]  length;   // words of output; G's second half goes to Sigma
    value_e      to;
    logic [4:0]  takers;
  } hash_t;

  // The decoder turns bytes into one polynomial.
  typedef enum logic [1:0] {ByteDecode, Decompress, SampleCbd} form_e;
  typedef enum logic [1:0] {ToKeys, ToNtt, ToAddends} queue_e;
  typedef struct packed {
    form_e      form;
    logic [3:0] bits;     // of each coefficient
    queue_e     into;
    logic       reports;  // whether a coefficient since the last report was q or more
  } decode_t;

  // The multiplier sums products of polynomials with the vector, and may add one more of the vector's queue.
  typedef struct packed {
    logic [2:0] terms;
    logic       of_matrix;    // or else of the keys
    logic [3:0] first;        // the entry of the first term
    logic       adds;
    logic [2:0] added;
    logic       is_final;     // it goes to the encoder as it is, and not through the inverse NTT
    logic [3:0] frees_vector;
    logic [3:0] frees_keys;
    logic       frees_matrix;
  } multiply_t;

  // The encoder turns one polynomial into bytes.
  typedef enum logic [1:0] {Alone, PlusNoise, PlusMessage, MinusV} sum_e;
  typedef enum logic [2:0] {Stored = 1, Hashed = 2, Compared = 4} use_e;
  typedef struct packed {
    sum_e       sum;    // a polynomial alone has not been through the inverse NTT, and is not compressed
    logic [3:0] bits;
    logic [2:0] uses;
    logic       keeps;  // the next step encodes it again
  } encode_t;

  // The storer writes the next part of an output.
  typedef enum logic [1:0] {OfEncoder, OfHasher, OfStatus, OfKeyCheck} giver_e;
  typedef enum logic [1:0] {Public, Secret, Statuses} output_e;
  typedef struct packed {
    giver_e     giver;
    output_e    buffer;
    logic [5:0] words;
  } store_t;
endpackage
