#include "io/helpers/scans/gdcm-shim.h"

#include <gdcmImage.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmTrace.h>

#include <cstdint>
#include <cstdlib>

#include <fstream>
#include <map>
#include <memory>
#include <vector>
#include <zlib.h>

/* GDCM allocates and fills whatever length an element claims before it reads the element. */
static constexpr size_t free_allocation = 16 << 20;
static size_t largest_allocation = SIZE_MAX;
static bool claimed_too_much;

void *
operator new (size_t size, const std::nothrow_t &) noexcept
{
  claimed_too_much |= size > largest_allocation;
  return size > largest_allocation ? nullptr : malloc (MAX (size, 1));
}

void *
operator new (size_t size)
{
  void *memory = operator new (size, std::nothrow);
  if (memory == nullptr)
    throw std::bad_alloc ();
  return memory;
}

__attribute__ ((noinline)) void
operator delete (void *memory) noexcept
{
  free (memory);
}

__attribute__ ((noinline)) void
operator delete (void *memory, size_t) noexcept
{
  free (memory);
}

namespace
{
/* GDCM pads a value that the file cuts short with zeros, and does not say so. */
struct WatchedFile : std::filebuf
{
  bool was_cut_short = false;

  std::streamsize
  xsgetn (char *to, std::streamsize wanted) override
  {
    /* Looking for one more tag at the very end is how a whole file ends. */
    std::streamsize got = std::filebuf::xsgetn (to, wanted);
    was_cut_short |= got < wanted && (got > 0 || wanted != 4);
    return got;
  }
};

gdcm::Tag
to_tag (guint32 tag)
{
  return { uint16_t (tag >> 16), uint16_t (tag) };
}

/* The size of a deflated data set, which follows the meta information; 0 if it is cut short. */
size_t
measure_deflated (WatchedFile &file, size_t start)
{
  std::vector<char> packed (1 << 16), unpacked (1 << 16);
  z_stream stream = {};
  int state = inflateInit2 (&stream, -MAX_WBITS);
  file.pubseekpos (std::streamoff (start));
  while (state == Z_OK)
    {
      if (stream.avail_in == 0)
        {
          stream.next_in = reinterpret_cast<Bytef *> (packed.data ());
          stream.avail_in = file.sgetn (packed.data (), std::streamsize (packed.size ()));
        }
      stream.next_out = reinterpret_cast<Bytef *> (unpacked.data ());
      stream.avail_out = unpacked.size ();
      state = inflate (&stream, Z_NO_FLUSH);
    }
  inflateEnd (&stream);
  return state == Z_STREAM_END ? stream.total_out : 0;
}

/* Where the data set starts if it is deflated; else 0. */
size_t
find_deflated (std::istream &stream)
{
  try
    {
      gdcm::FileMetaInformation meta;
      meta.GetPreamble ().Read (stream);
      meta.Read (stream);
      return meta.GetDataSetTransferSyntax ().IsEncoded () ? size_t (stream.tellg ()) : 0;
    }
  catch (...)
    {
      return 0;
    }
}
}

struct _LbGdcmSet
{
  const gdcm::DataSet *elements;

  /* Sequences are parsed on demand, once. */
  struct Sequence
  {
    gdcm::SmartPointer<gdcm::SequenceOfItems> owner;
    std::vector<LbGdcmSet> items;
  };
  mutable std::map<guint32, Sequence> sequences;
};

struct _LbGdcmFile
{
  WatchedFile file;
  std::istream stream{ &file };
  gdcm::Reader reader;
  LbGdcmSet root;
};

LbGdcmFile *
lb_gdcm_open (const char *path, gboolean with_pixels, gboolean *is_truncated)
{
  gdcm::Trace::WarningOff ();
  gdcm::Trace::ErrorOff ();
  auto self = std::make_unique<LbGdcmFile> ();
  *is_truncated = FALSE;
  if (self->file.open (path, std::ios::in | std::ios::binary) == nullptr)
    return nullptr;

  size_t size = self->file.pubseekoff (0, std::ios::end);
  self->file.pubseekpos (0);
  largest_allocation = free_allocation + 2 * size;
  size_t deflated = find_deflated (self->stream);
  if (deflated > 0)
    size = measure_deflated (self->file, deflated);

  largest_allocation = free_allocation + 2 * size;
  claimed_too_much = self->file.was_cut_short = false;
  self->stream.clear ();
  self->stream.seekg (0);
  self->reader.SetStream (self->stream);
  std::set<gdcm::Tag> skipped;
  if (!with_pixels && deflated == 0)
    skipped.insert (to_tag (LB_DICOM_PIXEL_DATA));
  bool parsed = size > 0 && self->reader.ReadUpToTag (to_tag (LB_DICOM_PIXEL_DATA), skipped);

  *is_truncated =
      size == 0 || (!parsed && claimed_too_much) || (deflated == 0 && self->file.was_cut_short);
  self->root.elements = &self->reader.GetFile ().GetDataSet ();
  return parsed && !*is_truncated ? self.release () : nullptr;
}

void
lb_gdcm_close (LbGdcmFile *self)
{
  delete self;
}

const LbGdcmSet *
lb_gdcm_root (LbGdcmFile *self)
{
  return &self->root;
}

const char *
lb_gdcm_syntax (LbGdcmFile *self)
{
  const char *uid = self->reader.GetFile ().GetHeader ().GetDataSetTransferSyntax ().GetString ();
  return uid ? uid : "";
}

static const gdcm::DataElement *
find_element (const LbGdcmSet *set, guint32 tag)
{
  if (set == nullptr || !set->elements->FindDataElement (to_tag (tag)))
    return nullptr;
  const gdcm::DataElement &element = set->elements->GetDataElement (to_tag (tag));
  return element.IsEmpty () ? nullptr : &element;
}

const LbGdcmSet *
lb_gdcm_item (const LbGdcmSet *set, guint32 tag, int index)
try
  {
    const gdcm::DataElement *element = find_element (set, tag);
    if (element == nullptr)
      return nullptr;

    auto &sequence = set->sequences[tag];
    if (!sequence.owner && (sequence.owner = element->GetValueAsSQ ()))
      for (size_t i = 1; i <= sequence.owner->GetNumberOfItems (); i++)
        sequence.items.push_back ({ &sequence.owner->GetItem (i).GetNestedDataSet (), {} });
    return size_t (index) < sequence.items.size () ? &sequence.items[index] : nullptr;
  }
catch (...)
  {
    return nullptr;
  }

static const guint8 *
get_bytes (const gdcm::DataElement *element, gsize *size)
{
  const gdcm::ByteValue *value = element ? element->GetByteValue () : nullptr;
  *size = value ? gsize (value->GetLength ()) : 0;
  return value ? reinterpret_cast<const guint8 *> (value->GetPointer ()) : nullptr;
}

const guint8 *
lb_gdcm_value (const LbGdcmSet *set, guint32 tag, gsize *size)
{
  return get_bytes (find_element (set, tag), size);
}

gsize
lb_gdcm_count_fragments (LbGdcmFile *self)
{
  const gdcm::DataElement *element = find_element (&self->root, LB_DICOM_PIXEL_DATA);
  const gdcm::SequenceOfFragments *fragments =
      element ? element->GetSequenceOfFragments () : nullptr;
  return fragments ? fragments->GetNumberOfFragments () : 0;
}

const guint8 *
lb_gdcm_fragment (LbGdcmFile *self, gsize index, gsize *size)
{
  const gdcm::DataElement *element = find_element (&self->root, LB_DICOM_PIXEL_DATA);
  return get_bytes (&element->GetSequenceOfFragments ()->GetFragment (index), size);
}

/* GDCM's own image reader would insist on tags that have nothing to do with the pixels. */
gboolean
lb_gdcm_decode (LbGdcmFile *self, LbGdcmLayout *layout, guint8 *to, gsize size)
try
  {
    auto photometric = gdcm::PhotometricInterpretation::GetPIType (layout->photometric);
    if (layout->samples == 1)
      photometric = gdcm::PhotometricInterpretation::MONOCHROME2;

    gdcm::Image image;
    image.SetNumberOfDimensions (layout->frames > 1 ? 3 : 2);
    image.SetColumns (layout->width);
    image.SetRows (layout->height);
    if (layout->frames > 1)
      image.SetDimension (2, layout->frames);
    image.SetPixelFormat (gdcm::PixelFormat (layout->samples, layout->bits_allocated,
                                             layout->bits_stored, layout->bits_stored - 1,
                                             layout->is_signed));
    image.SetPhotometricInterpretation (photometric);
    image.SetTransferSyntax (self->reader.GetFile ().GetHeader ().GetDataSetTransferSyntax ());
    image.SetDataElement (*find_element (&self->root, LB_DICOM_PIXEL_DATA));

    largest_allocation += 8 * size;
    if (image.GetBufferLength () != size || !image.GetBuffer (reinterpret_cast<char *> (to)))
      return FALSE;
    layout->is_planar = image.GetPlanarConfiguration () == 1;
    return image.GetBufferLength () == size;
  }
catch (...)
  {
    return FALSE;
  }
