// Against the Encoding Standard, Chromium's ISO-2022-JP decoder keeps its state from one text to the next, and starts
// the second with U+FFFD. The MIME library reuses its decoders, so each such text is given a new one.
const { decode } = TextDecoder.prototype;

TextDecoder.prototype.decode = function (input, options) {
  return decode.call(
    this.encoding === 'iso-2022-jp' && !options ? new TextDecoder(this.encoding) : this,
    input,
    options,
  );
};
