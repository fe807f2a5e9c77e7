/// A job of the ML-KEM core, and the kinds of step that its units take.
///
/// The names of values are those of FIPS 203. A word has 64 bits. The decoder and the encoder move *chunks*,
/// which are words too, or pairs of words where 16 butterflies must be fed.
package pqcha_mlkem_pkg;
  typedef logic [63:0] word_t;

  /// A queue stops its writer this many rows before its end, since words may still be on their way.
  localparam int HasherMargin = 4;
  localparam int EncoderMargin = 12;
  localparam int NoiseHasherMargin = 22;

  /// The sizes of the two deepest kinds of queue, which decide how long a wipe takes.
  localparam int FetchQueueWords = 512;
  localparam int MatrixPolys = 16;

  typedef enum logic [1:0] {
    Keygen,
    Encaps,
    Decaps
  } op_e;

  /// A job is steady from the start to the interrupt.
  typedef struct packed {
    op_e                  op;
    logic                 round3;         // The job is for round-3 Kyber.
    logic [1:0]           parameter_set;  // This is k - 2.
    pqcha_pe_pkg::batch_t batch;
  } job_t;

  // The fetcher reads a part of an input, and puts it into the queues of one unit or several.

  typedef enum logic {
    FromKey,
    FromData
  } input_e;

  /// The indices of the fetcher's queues.
  typedef enum int {
    HasherQueue,
    DecoderQueue,
    ComparisonQueue
  } fetch_queue_e;

  /// One bit for each of those queues.
  typedef enum logic [2:0] {
    ToHasher     = 3'b001,
    ToDecoder    = 3'b010,
    ToComparison = 3'b100
  } fetch_sink_e;

  typedef struct packed {
    input_e     buffer;
    logic [8:0] offset;  // In words, from the start of this operation's input.
    logic [7:0] words;   // With none, the buffer moves on by `offset`, to the next operation's input.
    logic [2:0] sinks;   // A set of `fetch_sink_e`.
  } fetch_t;

  // A hasher runs one function of FIPS 203, section 4.1, or copies 32 bytes.

  typedef enum logic [2:0] {
    Copy,
    H,
    G,
    J,    // This is SHAKE256, and so serves for the PRF and for Kyber's KDF too.
    Xof
  } function_e;

  /// Where a hasher finds an input or keeps a result. The first seven are its registers of 32 bytes.
  typedef enum logic [3:0] {
    Rho,
    Sigma,    // The seed of the noise. In an encryption, FIPS 203 calls it r.
    M,
    KeyHash,  // H(ek).
    K,
    Z,
    CtHash,   // H(c), in round 3.
    Nowhere,
    Fetched,  // The stream from the fetcher.
    Encoded   // The stream from the encoder.
  } value_e;

  /// One bit for each receiver of a hasher's output.
  typedef enum logic [5:0] {
    ToStorer    = 6'b000001,
    ToRejection = 6'b000010,  // The storer writes it in place of K, if the ciphertext is wrong.
    ToNoise     = 6'b000100,  // The decoder samples noise from it. Where there is a noise hasher, it is its seed.
    ToMessage   = 6'b001000,  // The encoder adds it to v.
    ToMatrix    = 6'b010000,  // The matrix hashers take it as rho.
    ToKeyCheck  = 6'b100000   // It is compared with the H(ek) in the secret key.
  } hash_sink_e;

  typedef struct packed {
    function_e   fn;
    value_e      first;
    value_e      second;        // `Nowhere` if the function has one input.
    logic [7:0]  stream_words;  // The length of an input that is a stream.
    logic [23:0] tail;          // Up to two more bytes of input, and then the suffix of FIPS 202.
    logic [4:0]  output_words;  // G gives four more, which go to Sigma.
    value_e      to;
    logic [5:0]  sinks;         // A set of `hash_sink_e`.
  } hash_t;

  // A matrix hasher or the noise hasher expands a seed to one polynomial.

  typedef struct packed {
    logic [23:0] tail;        // The indices or the nonce, and then the suffix of FIPS 202.
    logic        is_eta3;     // The noise needs 192 bytes, and not 128.
    logic        frees_seed;  // The next step has another seed.
  } expand_t;

  // The decoder turns bytes into one polynomial.

  typedef enum logic [1:0] {
    ByteDecode,
    Decompress,
    SampleCbd
  } form_e;

  /// The indices of the queues that the decoder writes.
  typedef enum logic [1:0] {
    ToKeys,
    ToNtt,
    ToAddends
  } decoded_queue_e;

  typedef struct packed {
    form_e          form;
    logic [3:0]     bits;        // The bits that make one coefficient.
    decoded_queue_e target;
    logic           checks_key;  // The step ends the modulus check, and reports its result.
  } decode_t;

  // The multiplier sums the products of some polynomials with the vector, which is the NTT's output queue.

  typedef struct packed {
    logic [2:0] terms;
    logic       of_matrix;     // The other factors come from the matrix, and not from the keys.
    logic [3:0] first;         // The first term's entry of the matrix or of the keys.
    logic       swaps;         // The second matrix hasher has sampled the first entry of this matrix.
    logic       adds;          // One more polynomial of the vector's queue is added to the sum.
    logic [2:0] addend;        // This is its place in that queue.
    logic       skips_intt;    // The result stays in the NTT domain, and goes straight to the encoder.
    logic [3:0] frees_vector;  // So many polynomials leave the vector's queue at the end of the step.
    logic [3:0] frees_keys;    // So many leave the queue of the keys.
    logic       frees_matrix;  // The whole matrix leaves its queues.
  } multiply_t;

  // The encoder turns one polynomial into bytes.

  /// The indices of the queues that the encoder reads.
  typedef enum int {
    InttQueue,       // The results of the inverse NTT.
    NttDomainQueue,  // The products that have skipped it.
    AddendQueue      // e1, e2 and v.
  } encoder_queue_e;

  typedef enum logic [1:0] {
    NttDomain,    // A polynomial of a key, with nothing added and no compression.
    PlusNoise,    // u, which is a result of the inverse NTT plus e1.
    PlusMessage,  // v, which is such a result plus e2 and the message.
    MinusV        // The decrypted message, which is such a result minus v.
  } sum_e;

  /// One bit for each use of the encoded bytes.
  typedef enum logic [2:0] {
    Stored   = 3'b001,
    Hashed   = 3'b010,
    Compared = 3'b100
  } use_e;

  typedef struct packed {
    sum_e       sum;
    logic [3:0] bits;   // The bits of each encoded coefficient.
    logic [2:0] uses;   // A set of `use_e`.
    logic       keeps;  // The polynomial stays in its queue, and the next step encodes it again.
  } encode_t;

  // The storer writes the next part of an output.

  typedef enum logic [2:0] {
    OfEncoder,
    OfHasher,
    OfChoice,     // K, or what stands in for it, as the last comparison has decided.
    OfStatus,     // The step writes the operation's status.
    OfKeyCheck,   // The step writes nothing, and waits for the result of the key check.
    OfComparison  // The same for the comparison of the two ciphertexts.
  } store_source_e;

  typedef enum logic {
    Public,  // ek or c.
    Secret   // dk or K.
  } output_e;

  typedef struct packed {
    store_source_e source;
    output_e       buffer;
    logic [5:0]    words;
  } store_t;
endpackage
