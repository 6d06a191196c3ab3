#include "io/helpers/objects/gdcm-writer.h"

#include <gdcmSequenceOfItems.h>
#include <gdcmUIDGenerator.h>
#include <gdcmWriter.h>

namespace
{
gdcm::DataSet &
elements_of (LbGdcmItem *item)
{
  return *reinterpret_cast<gdcm::DataSet *> (item);
}

gdcm::DataElement
make_element (guint32 tag, gdcm::VR::VRType vr)
{
  return { { uint16_t (tag >> 16), uint16_t (tag) }, 0, vr };
}
}

LbGdcmItem *
lb_gdcm_create (void)
{
  return reinterpret_cast<LbGdcmItem *> (new gdcm::DataSet);
}

void
lb_gdcm_destroy (LbGdcmItem *root)
{
  delete &elements_of (root);
}

void
lb_gdcm_put (LbGdcmItem *item, guint32 tag, const char *vr, gconstpointer value, gsize size)
{
  gdcm::DataElement element = make_element (tag, gdcm::VR::GetVRType (vr));
  std::string padded (static_cast<const char *> (value), size);
  if (size % 2 != 0)
    padded += element.GetVR () == gdcm::VR::UI ? '\0' : ' ';
  element.SetByteValue (padded.data (), uint32_t (padded.size ()));
  elements_of (item).Replace (element);
}

LbGdcmItem *
lb_gdcm_add_item (LbGdcmItem *item, guint32 tag)
{
  gdcm::DataSet &elements = elements_of (item);
  gdcm::DataElement element = make_element (tag, gdcm::VR::SQ);
  if (!elements.FindDataElement (element.GetTag ()))
    {
      element.SetValue (*gdcm::SequenceOfItems::New ());
      element.SetVLToUndefined ();
      elements.Insert (element);
    }
  auto sequence = elements.GetDataElement (element.GetTag ()).GetValueAsSQ ();
  return reinterpret_cast<LbGdcmItem *> (
      &sequence->AddNewUndefinedLengthItem ().GetNestedDataSet ());
}

char *
lb_gdcm_make_uid (void)
{
  return g_strdup (gdcm::UIDGenerator ().Generate ());
}

gboolean
lb_gdcm_write (LbGdcmItem *root, gboolean is_explicit, const char *path)
{
  gdcm::Writer writer;
  writer.GetFile ().SetDataSet (elements_of (root));
  writer.GetFile ().GetHeader ().SetDataSetTransferSyntax (
      is_explicit ? gdcm::TransferSyntax::ExplicitVRLittleEndian
                  : gdcm::TransferSyntax::ImplicitVRLittleEndian);
  writer.SetFileName (path);
  return writer.Write ();
}
